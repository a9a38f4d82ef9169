package model

import (
	"context"
	"fmt"
	"slices"
	"strings"

	dracel "k8s.io/dynamic-resource-allocation/cel"

	"k8s.io/utils/ptr"

	"upgradereadiness.dev/operator/internal/finding"
	"upgradereadiness.dev/operator/internal/snapshot"
)

// Devices is what dynamic resource allocation hands out. Only devices that belong to one node are modelled.
type Devices struct {
	// First holds the number of each real node's first device, and then the number of all. It is nil if there are none.
	First  []int32
	Claims []*DeviceClaim
}

// DeviceClaim is a ResourceClaim, or one that is made from a template for each pod of a replica.
type DeviceClaim struct {
	ID       int32
	Name     string
	Requests []DeviceRequest
	// Refusal is set if no pod that has it can be scheduled.
	Refusal *Cause
	// Node and Allocated say which devices it has now, counted from the node's first. Node is None if it has none.
	Node      NodeID
	Allocated []int32
}

// DeviceRequest is one request of a claim.
type DeviceRequest struct {
	// Count is 0 for all of a node's devices that match.
	Count int
	// Matches has an entry for each device of the real nodes.
	Matches []bool
}

type deviceKey struct{ driver, pool, name string }

type deviceBuilder struct {
	b       *builder
	devices []dracel.Device
	// places holds each device's node and its number there.
	places   map[deviceKey][2]int32
	compiler *dracel.Cache
	// matches holds the devices that each distinct list of selectors accepts, or nil if that cannot be worked out.
	matches map[string][]bool
	// shared holds the devices of the slices that are not modelled, as one that several nodes can use.
	shared []dracel.Device
	claims map[*snapshot.ResourceClaim]*DeviceClaim
	// reserved holds the claims that are reserved for each pod, or that it owns.
	reserved map[[2]string][]*snapshot.ResourceClaim
}

func (b *builder) addDevices() {
	if !slices.ContainsFunc(b.m.Templates, func(t *Template) bool { return len(t.Spec.ResourceClaims) > 0 }) {
		return
	}
	d := &deviceBuilder{
		b: b, places: map[deviceKey][2]int32{}, matches: map[string][]bool{}, claims: map[*snapshot.ResourceClaim]*DeviceClaim{},
		reserved: map[[2]string][]*snapshot.ResourceClaim{}, compiler: dracel.NewCache(64, dracel.Features{EnableConsumableCapacity: true, EnableListTypeAttributes: true}),
	}
	cluster := b.in.Snapshot
	if !cluster.Has(snapshot.DeviceKinds...) || len(snapshot.ResourceSlices.List(cluster))+len(snapshot.ResourceClaims.List(cluster)) == 0 {
		for _, t := range b.m.Templates {
			if len(t.Spec.ResourceClaims) > 0 {
				b.notModelled(t.App, "its resource claims")
			}
		}
		return
	}
	d.addSlices()
	for _, source := range snapshot.ResourceClaims.List(cluster) {
		for _, pod := range source.Pods {
			key := [2]string{source.Namespace, pod}
			d.reserved[key] = append(d.reserved[key], source)
		}
	}
	for id := range b.m.Replicas {
		d.addClaimsOf(&b.m.Replicas[id])
	}
}

func (d *deviceBuilder) addSlices() {
	all := snapshot.ResourceSlices.List(d.b.in.Snapshot)
	newest, onNode := map[deviceKey]int64{}, map[string][]*snapshot.ResourceSlice{}
	for _, slice := range all {
		pool := deviceKey{driver: slice.Driver, pool: slice.Pool}
		newest[pool] = max(newest[pool], slice.Generation)
	}
	for _, slice := range all {
		switch {
		case slice.Generation < newest[deviceKey{driver: slice.Driver, pool: slice.Pool}]:
		case slice.Node == "" || slice.Elaborate:
			for _, device := range slice.Devices {
				d.shared = append(d.shared, dracel.Device{Driver: slice.Driver, Attributes: device.Attributes, Capacity: device.Capacity})
			}
		default:
			onNode[slice.Node] = append(onNode[slice.Node], slice)
		}
	}
	devices := &d.b.m.Devices
	for i, node := range d.b.in.Snapshot.Nodes {
		first := len(d.devices)
		devices.First = append(devices.First, int32(first))
		for _, slice := range onNode[node.Name] {
			for _, device := range slice.Devices {
				d.places[deviceKey{slice.Driver, slice.Pool, device.Name}] = [2]int32{int32(i), int32(len(d.devices) - first)}
				d.devices = append(d.devices, dracel.Device{Driver: slice.Driver, Attributes: device.Attributes, Capacity: device.Capacity})
			}
		}
	}
	devices.First = append(devices.First, int32(len(d.devices)))
}

func (d *deviceBuilder) addClaimsOf(replica *Replica) {
	pod, next := replica.Pod, replica.Next
	if len(pod.Spec.ResourceClaims) == 0 && (next == nil || len(next.Spec.ResourceClaims) == 0) {
		return
	}
	claims := replica.ownClaims()
	switch app := replica.Current.App; {
	case replica.Phase == Pending:
		claims.Current.Devices = d.claimsFor(app, pod.Spec)
	case replica.Phase.Exists():
		for _, source := range d.reserved[[2]string{pod.Namespace, pod.Name}] {
			claims.Current.Devices = append(claims.Current.Devices, d.existing(app, source))
		}
	}
	if next != nil {
		claims.Next.Devices = d.claimsFor(next.App, next.Spec)
	}
}

func (d *deviceBuilder) claimsFor(app *App, spec *snapshot.PodSpec) []*DeviceClaim {
	cluster, namespace := d.b.in.Snapshot, app.Source.Ref.Namespace
	var claims []*DeviceClaim
	for _, named := range spec.ResourceClaims {
		kind, name, kinds := "ResourceClaim", ptr.Deref(named.ResourceClaimName, ""), snapshot.ResourceClaims
		if name == "" {
			kind, name, kinds = "ResourceClaimTemplate", ptr.Deref(named.ResourceClaimTemplateName, ""), snapshot.ResourceClaimTemplates
		}
		switch source := kinds.Get(cluster, namespace, name); {
		case source == nil || source.Terminating:
			claims = append(claims, d.add(&DeviceClaim{Name: name, Node: None, Refusal: missingForDevices(kind, namespace, name)}))
		case kinds == snapshot.ResourceClaims:
			claims = append(claims, d.existing(app, source))
		default:
			claims = append(claims, d.newClaim(app, source))
		}
	}
	return claims
}

func missingForDevices(kind, namespace, name string) *Cause {
	return &Cause{
		Kind: ClaimUnusable, Object: snapshot.Ref{APIVersion: "resource.k8s.io/v1", Kind: kind, Namespace: namespace, Name: name},
		Detail:      fmt.Sprintf("its %s %s does not exist, or is being deleted", kind, name),
		Remediation: finding.Remediation{finding.Do(fmt.Sprintf("Create the %s again, or stop naming it.", kind))},
	}
}

func (d *deviceBuilder) existing(app *App, source *snapshot.ResourceClaim) *DeviceClaim {
	if d.claims[source] == nil {
		claim := d.newClaim(app, source)
		for _, device := range source.Allocated {
			if place, modelled := d.places[deviceKey{device.Driver, device.Pool, device.Device}]; modelled {
				claim.Node, claim.Allocated = NodeID(place[0]), append(claim.Allocated, place[1])
			}
		}
		d.claims[source] = claim
	}
	return d.claims[source]
}

func (d *deviceBuilder) newClaim(app *App, source *snapshot.ResourceClaim) *DeviceClaim {
	claim := d.add(&DeviceClaim{Name: source.Name, Node: None})
	if source.Elaborate {
		d.b.notModelled(app, "the alternatives, constraints and shares in its resource claims")
	}
	for _, request := range source.Requests {
		class := snapshot.DeviceClasses.Get(d.b.in.Snapshot, "", request.Class)
		if class == nil {
			claim.Refusal = missingForDevices("DeviceClass", "", request.Class)
		} else if matches := d.matching(slices.Concat(class.Selectors, request.Selectors)); matches != nil {
			claim.Requests = append(claim.Requests, DeviceRequest{Count: request.Count, Matches: matches})
		} else {
			d.b.notModelled(app, "the devices of class "+class.Name)
		}
	}
	return claim
}

func (d *deviceBuilder) add(claim *DeviceClaim) *DeviceClaim {
	devices := &d.b.m.Devices
	claim.ID, devices.Claims = int32(len(devices.Claims)), append(devices.Claims, claim)
	return claim
}

// matching returns which devices some selectors accept. It returns nil if one of them fails, or accepts a device that
// is not modelled.
func (d *deviceBuilder) matching(selectors []string) []bool {
	key := strings.Join(selectors, "\x00")
	matches, known := d.matches[key]
	if known {
		return matches
	}
	matches = make([]bool, len(d.devices))
	for i, device := range slices.Concat(d.devices, d.shared) {
		accepted, err := d.accepts(selectors, device)
		if err != nil || accepted && i >= len(d.devices) {
			matches = nil
			break
		}
		if accepted {
			matches[i] = true
		}
	}
	d.matches[key] = matches
	return matches
}

func (d *deviceBuilder) accepts(selectors []string, device dracel.Device) (bool, error) {
	for _, selector := range selectors {
		compiled := d.compiler.GetOrCompile(selector)
		if compiled.Error != nil {
			return false, compiled.Error
		}
		// The expression's cost limit bounds its time.
		if accepted, _, err := compiled.DeviceMatches(context.Background(), device); err != nil || !accepted {
			return false, err
		}
	}
	return true, nil
}
