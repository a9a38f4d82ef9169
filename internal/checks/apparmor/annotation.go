package apparmor

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"upgradereadiness.dev/operator/internal/analysis"
	"upgradereadiness.dev/operator/internal/analysis/apparmor"
	"upgradereadiness.dev/operator/internal/analysis/workload"
	"upgradereadiness.dev/operator/internal/finding"
	"upgradereadiness.dev/operator/internal/finding/phrase"
	"upgradereadiness.dev/operator/internal/snapshot"
)

// annotationAudit judges the AppArmor annotations of apps.
type annotationAudit struct {
	in *analysis.Input
	// fieldIsStripped means that some webhook of the cluster drops appArmorProfile.
	fieldIsStripped bool
	// snippets holds the YAML of each patch. Charts and sidecars give many apps the same, and it is slow to write.
	snippets map[string]string
}

// judge looks at templates where there are any, since the API server annotates pods by itself.
func (a *annotationAudit) judge(app *snapshot.App) []finding.Finding {
	fromPods := app.Workload == nil && !slices.ContainsFunc(app.Members, func(w *snapshot.Workload) bool { return w.Replicas > 0 })
	for _, template := range app.Templates() {
		annotated := slices.DeleteFunc(apparmor.SettingsOf(template), func(s apparmor.Setting) bool { return !s.Annotated })
		if len(annotated) == 0 {
			continue
		}
		for _, s := range annotated {
			if fault := faultOf(s, fromPods); fault != "" {
				return []finding.Finding{mismatch.On(app.Ref, "The API server rejects this, as "+fault+".",
					finding.Do(fmt.Sprintf("Remove the annotation %s%s, and name the profile that you mean in securityContext.appArmorProfile.", apparmor.AnnotationPrefix, s.Container)))}
			}
		}
		author := snapshot.AnnotatedByAuthor
		if fromPods {
			author = annotator(app, template, annotated)
		}
		if author != snapshot.AnnotatedByAPIServer && a.in.Target >= apparmor.FieldSince {
			f := a.deprecation(app, template, annotated, author)
			if a.fieldIsStripped {
				f.Remediation = finding.Remediation{finding.Do("Keep the annotation for now. A webhook of this cluster drops appArmorProfile (see " +
					fieldStripped.Name + "), so the pods could be left with neither.")}
			}
			return []finding.Finding{f}
		}
	}
	return nil
}

// faultOf says why the API server rejects an annotation, or is empty. A pod, unlike a template, may differ from its
// pod-level field, since the annotation is copied into the container's field first.
func faultOf(s apparmor.Setting, inPod bool) string {
	field := s.Field
	if field == "" && !inPod {
		field = s.PodField
	}
	switch {
	case !s.Exists:
		return fmt.Sprintf("an AppArmor annotation names the container %s, which it does not have", s.Container)
	case !s.Annotation.Valid():
		return fmt.Sprintf("the AppArmor annotation of container %s is %q, and not runtime/default, unconfined or localhost/NAME", s.Container, s.Annotation)
	case s.Annotation != "" && field != "" && field != s.Annotation:
		return fmt.Sprintf("the AppArmor annotation of container %s says %s and appArmorProfile says %s", s.Container, s.Annotation, field)
	}
	return ""
}

// annotator says who annotated the pods of a template. The API server writes only what a field says, and copies an
// annotation into the container's field only where the pod's field differs.
func annotator(app *snapshot.App, template snapshot.Template, annotated []apparmor.Setting) snapshot.Annotator {
	for _, pod := range app.Pods {
		if pod.Spec == template.Spec && pod.Annotations == template.Annotations && pod.AppArmorAnnotator != snapshot.AnnotatorUnknown {
			return pod.AppArmorAnnotator
		}
	}
	switch {
	case slices.ContainsFunc(annotated, func(s apparmor.Setting) bool { return cmp.Or(s.Field, s.PodField) != s.Annotation }):
		return snapshot.AnnotatedByAuthor
	case slices.ContainsFunc(annotated, func(s apparmor.Setting) bool { return s.Field != "" }):
		return snapshot.AnnotatorUnknown
	}
	return snapshot.AnnotatedByAPIServer
}

func (a *annotationAudit) deprecation(app *snapshot.App, template snapshot.Template, annotated []apparmor.Setting, author snapshot.Annotator) finding.Finding {
	names := make([]string, len(annotated))
	for i, s := range annotated {
		names[i] = fmt.Sprintf("%s (%s)", s.Container, cmp.Or(s.Annotation, "empty"))
	}
	message := fmt.Sprintf("The AppArmor profile of %s %s is set by an annotation that is deprecated since %s.",
		phrase.Choose(len(names), "container", "containers"), phrase.List(names), apparmor.FieldSince)
	advice := "Remove the annotations " + apparmor.AnnotationPrefix + "*"
	severity := finding.Warning
	if author == snapshot.AnnotatorUnknown {
		message += " The API server may have copied it from the field: without managedFields that cannot be told."
		severity, advice = finding.Info, "If its manifest has the annotations "+apparmor.AnnotationPrefix+"*, remove them"
	}
	fields := fieldsFor(template, annotated)
	patch, remediation := finding.Set(fields), finding.Remediation{finding.Do(advice + ".")}
	if len(fields.Containers)+len(fields.InitContainers) > 0 {
		if a.snippets[string(patch)] == "" {
			a.snippets[string(patch)] = finding.Show("", patch).Snippet
		}
		remediation[0] = finding.Step{Sentence: advice + ", and set this in the pod spec:", Snippet: a.snippets[string(patch)]}
	}
	switch {
	case a.in.Current != 0 && a.in.Current < apparmor.FieldSince:
		// This API server does not know the field yet. It would drop it, and leave the pods with no profile at all.
		remediation = slices.Insert(remediation, 0, finding.Do(fmt.Sprintf("Wait until the control plane is at %s, which adds the field.", apparmor.FieldSince)))
	case app.Workload != nil:
		remediation = append(remediation, workload.EditTemplate(app, "The change replaces the pods.", patchOf(annotated, patch)))
	}
	return annotationDeprecated.At(severity, app.Ref, message, remediation...)
}

// profileFields is the part of a pod spec that names its containers' profiles.
type profileFields struct {
	Containers     []containerProfile `json:"containers,omitempty"`
	InitContainers []containerProfile `json:"initContainers,omitempty"`
}

type containerProfile struct {
	Name            string                 `json:"name"`
	SecurityContext corev1.SecurityContext `json:"securityContext"`
}

func fieldsFor(template snapshot.Template, annotated []apparmor.Setting) profileFields {
	var fields profileFields
	for _, s := range annotated {
		if s.Annotation == "" {
			continue
		}
		container := containerProfile{s.Container, corev1.SecurityContext{AppArmorProfile: new(s.Annotation.Field())}}
		i := slices.IndexFunc(template.Spec.Containers, func(c snapshot.Container) bool { return c.Name == s.Container })
		switch template.Spec.Containers[i].Role {
		case snapshot.RegularContainer:
			fields.Containers = append(fields.Containers, container)
		case snapshot.InitContainer:
			fields.InitContainers = append(fields.InitContainers, container)
		case snapshot.EphemeralContainer:
		}
	}
	return fields
}

func patchOf(annotated []apparmor.Setting, fields json.RawMessage) json.RawMessage {
	removals := map[string]*string{}
	for _, s := range annotated {
		removals[apparmor.AnnotationPrefix+s.Container] = nil
	}
	return finding.Set(map[string]json.RawMessage{"metadata": finding.Set(removals, "annotations"), "spec": fields})
}
