package scheduler

import (
	"cmp"
	"slices"

	"upgradereadiness.dev/operator/internal/analysis/rehearsal/model"
	"upgradereadiness.dev/operator/internal/analysis/rehearsal/reuse"
)

// dynamicResources is DynamicResources, for whole devices that belong to a node.
type dynamicResources struct {
	// first holds the index in taken of each node's first device. A new node has the devices of the one that it is like.
	first []int32

	taken  []bool
	claims []allocation

	// wanted has an entry for each device that a pod needs, and holder says which of those each device is given to.
	wanted  []wantedDevice
	holder  []int
	visited []bool
}

// allocation is the devices that a claim has for as long as a pod uses it.
type allocation struct {
	users int32
	node  model.NodeID
	// devices counts from the node's first, and is never changed in place.
	devices []int32
}

type wantedDevice struct {
	claim *model.DeviceClaim
	// matches has an entry for each of the node's devices.
	matches []bool
}

func newDynamicResources(m *model.Model) plugin {
	if len(m.Devices.Claims) == 0 {
		return nil
	}
	first := make([]int32, len(m.Nodes)+1)
	for i := range m.Nodes {
		like := m.Nodes[i].Like
		first[i+1] = first[i] + m.Devices.First[like+1] - m.Devices.First[like]
	}
	return &dynamicResources{first: first, taken: make([]bool, first[len(m.Nodes)]), claims: make([]allocation, len(m.Devices.Claims))}
}

func (d *dynamicResources) fork() plugin {
	return &dynamicResources{first: d.first, taken: slices.Clone(d.taken), claims: slices.Clone(d.claims)}
}

func (d *dynamicResources) preFilter(c *cycle) {
	for _, claim := range c.pod.devices() {
		c.refusal = cmp.Or(c.refusal, claim.Refusal)
	}
	if len(c.pod.devices()) > 0 {
		c.useClusterWide(d)
	}
}

// version changes when a claim that holds the pod to a node is given up.
func (d *dynamicResources) version(_ *Cluster, p pod) uint64 {
	var inUse uint64
	for _, claim := range p.devices() {
		if held := &d.claims[claim.ID]; held.users > 0 {
			inUse = inUse*31 + uint64(held.node) + 1
		}
	}
	return inUse << 32
}

func (d *dynamicResources) filter(c *cycle, node model.NodeID) reason {
	for _, claim := range c.pod.devices() {
		if held := &d.claims[claim.ID]; held.users > 0 && len(held.devices) > 0 && held.node != node {
			return "away from the devices of its resource claim"
		}
	}
	if !d.allocate(c.cluster.Model, c.pod, node) {
		return "short of devices for its resource claims"
	}
	return fits
}

// allocate fills in holder for the claims that are not in use, and reports whether every request is met.
func (d *dynamicResources) allocate(m *model.Model, p pod, node model.NodeID) bool {
	taken, like := d.taken[d.first[node]:d.first[node+1]], m.Nodes[node].Like
	d.wanted = d.wanted[:0]
	for _, claim := range p.devices() {
		if d.claims[claim.ID].users > 0 {
			continue
		}
		for _, request := range claim.Requests {
			matches, count := request.Matches[m.Devices.First[like]:m.Devices.First[like+1]], request.Count
			if count == 0 {
				count = max(len(slices.DeleteFunc(slices.Clone(matches), func(match bool) bool { return !match })), 1)
			}
			if count > len(taken) {
				return false
			}
			for range count {
				d.wanted = append(d.wanted, wantedDevice{claim, matches})
			}
		}
	}
	d.holder = reuse.Zeroed(d.holder, len(taken))
	for want := range d.wanted {
		if d.visited = append(d.visited[:0], taken...); !d.assign(want) {
			return false
		}
	}
	return true
}

// assign finds a device for one need, and moves earlier needs to other devices if it must. holder counts from 1.
func (d *dynamicResources) assign(want int) bool {
	for _, mayMove := range []bool{false, true} {
		for device, match := range d.wanted[want].matches {
			if !match || d.visited[device] || d.holder[device] > 0 && !mayMove {
				continue
			}
			if d.visited[device] = true; d.holder[device] == 0 || d.assign(d.holder[device]-1) {
				d.holder[device] = want + 1
				return true
			}
		}
	}
	return false
}

func (d *dynamicResources) reserve(cluster *Cluster, p pod, node model.NodeID) {
	// The pods of the snapshot have the devices that their claims show.
	present := !cluster.Replaced(p.id) && cluster.Model.Replicas[p.id].Node == node
	allocated := !present && len(p.devices()) > 0 && d.allocate(cluster.Model, p, node)
	for _, claim := range p.devices() {
		held := &d.claims[claim.ID]
		if held.users++; held.users > 1 {
			continue
		}
		held.node, held.devices = node, nil
		if present && claim.Node == node {
			held.devices = claim.Allocated
		}
		for device, want := range d.holder {
			if allocated && want > 0 && d.wanted[want-1].claim == claim {
				held.devices = append(held.devices, int32(device))
			}
		}
		d.setTaken(held, true)
	}
}

func (d *dynamicResources) unreserve(_ *Cluster, p pod, _ model.NodeID) {
	for _, claim := range p.devices() {
		held := &d.claims[claim.ID]
		if held.users--; held.users == 0 {
			d.setTaken(held, false)
		}
	}
}

func (d *dynamicResources) setTaken(held *allocation, taken bool) {
	for _, device := range held.devices {
		d.taken[d.first[held.node]+device] = taken
	}
}
