// Package image recognises container images wherever they are mirrored.
package image

import (
	"iter"
	"path"
	"regexp"
	"strings"

	"github.com/distribution/reference"
)

// Image is an image reference without its digest.
type Image struct {
	// Repository has the registry, if the reference does.
	Repository string
	// Tag is empty for an image that is named by its digest alone.
	Tag string
}

// Parse splits a reference. One that is malformed, such as a template's placeholder, has no tag.
func Parse(text string) Image {
	// A digest says nothing about the version, and a malformed one must not hide the tag.
	text, _, _ = strings.Cut(text, "@")
	parsed, err := reference.Parse(text)
	if tagged, ok := parsed.(reference.NamedTagged); ok && err == nil {
		return Image{tagged.Name(), tagged.Tag()}
	}
	return Image{Repository: text}
}

var (
	architecture = regexp.MustCompile(`-(amd64|arm64|arm|ppc64le|s390x)$`)
	flattened    = strings.NewReplacer("/", "-", "_", "-")
)

// Is reports whether the repository's path ends in another, such as rook/ceph. That includes mirrors which
// flatten paths, as in mirrored-rook-ceph, and builds for one architecture, as in kube-proxy-amd64.
func (i Image) Is(end string) bool {
	// A quick test first, as there may be thousands of images: every mirror keeps the path's last word.
	if !strings.Contains(i.Repository, end[strings.LastIndexAny(end, "/-_")+1:]) {
		return false
	}
	repository := architecture.ReplaceAllString(i.Repository, "")
	if strings.HasSuffix("/"+i.Repository, "/"+end) || strings.HasSuffix("/"+repository, "/"+end) {
		return true
	}
	base, flatEnd := flattened.Replace(path.Base(repository)), flattened.Replace(end)
	if !strings.Contains(end, "/") {
		// One word is too little to go by: provider-argocd is not argocd.
		return base == "mirrored-"+flatEnd
	}
	return strings.HasSuffix("-"+base, "-"+flatEnd)
}

// Words yields the words of a reference. Is holds only for an end whose last word is among them.
func Words(text string) iter.Seq[string] {
	return strings.FieldsFuncSeq(text, func(r rune) bool { return r == '/' || r == '-' || r == '_' || r == ':' || r == '@' })
}
