package report

import (
	"fmt"
	"strings"
	"time"

	"github.com/samber/lo"
)

// Change is what applying the manifests, or a change in AWS alone, does to one object and its nodes.
type Change struct {
	Kind      string `json:"kind"`
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
	// Action is Create, Update, None or Delete.
	Action Verb `json:"action"`
	// Rejected means that the API server would refuse the edit, so that nothing of it takes effect.
	Rejected bool `json:"rejected,omitzero"`
	// Uncompared means that the object may be stored, but was not read, so that Fields cannot say what differs.
	Uncompared bool          `json:"uncompared,omitzero"`
	Fields     []Field       `json:"fields"`
	Replaced   []Replacement `json:"replaced"`
	Undecided  []Undecided   `json:"undecided"`
	// Nodes counts all of the object's NodeClaims or Machines in the state.
	Nodes int `json:"nodes,omitzero"`
	// Uncounted means that nodes go which the state does not hold, beyond those in Replaced.
	Uncounted bool `json:"uncounted,omitzero"`
	// ScaledDown is how many nodes go because fewer are wanted. The controller picks which.
	ScaledDown int `json:"scaledDown,omitzero"`
	// Rollouts give the pace of the replacements, for each owner.
	Rollouts []Rollout `json:"rollouts,omitzero"`
	// Sequence gives the order of an upgrade that this change starts.
	Sequence []Stage `json:"sequence,omitzero"`
	// Cost estimates what the nodes in Replaced cost. It is nil where there is no price list.
	Cost *Cost `json:"cost,omitzero"`
	// Generated means that only a controller writes the object.
	Generated bool `json:"-"`
	// Notes are consequences that fit nowhere else, such as what still depends on a deleted object.
	Notes []string `json:"notes,omitzero"`
}

// Ref names the object as Result.Ref does.
func (c Change) Ref() string {
	return ref(c.Kind, c.Namespace, c.Name)
}

// Drift says how many of the object's nodes go, and why, in one clause. It is "" if none is known to.
func (c Change) Drift() string {
	n := len(c.Replaced)
	if n == 0 {
		return ""
	}
	return fmt.Sprintf("%d of %s %s drifted: %s", n, Count(max(c.Nodes, n), "node"), Agree(n, "is", "are"), Reasons(c.Replaced))
}

// Reasons names the reason for which some nodes go, or counts the nodes of each.
func Reasons(nodes []Replacement) string {
	groups := lo.PartitionBy(nodes, func(node Replacement) string { return node.Reason })
	if len(groups) == 1 {
		return nodes[0].Reason
	}
	counts := lo.Map(groups, func(group []Replacement, _ int) string { return fmt.Sprintf("%d for %s", len(group), group[0].Reason) })
	return strings.Join(counts, ", ")
}

// Field is one difference in the spec, the labels and annotations, or the predicted status. Before or After is nil where there is no value.
type Field struct {
	Path   string `json:"path"`
	Before any    `json:"before"`
	After  any    `json:"after"`
	Source Place  `json:"source,omitzero"`
	// Item is the name or key of the list item that Path leads into.
	Item string `json:"item,omitzero"`
	// Replaces means that this edit replaces nodes, unless it was shown that there are none.
	Replaces bool `json:"replaces,omitzero"`
	// Undecided means that it was not shown what this edit does to nodes.
	Undecided bool `json:"undecided,omitzero"`
	// Private marks user data and the like, which formats that get published leave out.
	Private bool `json:"private,omitzero"`
}

// Replacement is a NodeClaim or Machine that gets replaced.
type Replacement struct {
	Name   string `json:"name"`
	Node   string `json:"node"`
	Owner  string `json:"owner"`
	Reason string `json:"reason"`
	// Fields are the edited paths that cause the reason.
	Fields []string `json:"fields"`
	// Detail gives the values that differ.
	Detail string `json:"detail,omitzero"`
	// Cause holds the addresses of the Terraform resources whose change brings this about.
	Cause string `json:"cause,omitzero"`
	// Deleted means that nothing takes its place.
	Deleted bool `json:"deleted,omitzero"`
	// Already means that it goes without the change too. With no manifests it means that it is marked Drifted.
	Already bool `json:"already,omitzero"`
	// BlockedBy names what holds the replacement back.
	BlockedBy string `json:"blockedBy,omitzero"`
}

// Undecided is an object about which facts are missing: in a Change, a NodeClaim or Machine that may get replaced,
// and in a Verification, one that could not be compared.
type Undecided struct {
	Name string `json:"name"`
	Why  string `json:"why"`
	// Kind is set where a Verification's entry is about one object.
	Kind string `json:"-"`
	// Uncounted means that the entry stands for whatever nodes there are, since the state does not hold them.
	Uncounted bool `json:"uncounted,omitzero"`
	// Anywhere means that the node need not be in the namespace of the object that changes, as a controller's nodes are not.
	Anywhere bool `json:"-"`
}

// Rollout is the pace at which one NodePool or MachineDeployment replaces its nodes.
type Rollout struct {
	OwnerKind string `json:"ownerKind"`
	Owner     string `json:"owner"`
	// AtOnce is how many may be replaced at a time, at the report's clock.
	AtOnce int `json:"atOnce"`
	// Rounds is 0 when nothing can be replaced now.
	Rounds int `json:"rounds"`
	// Limit says what sets AtOnce.
	Limit string `json:"limit"`
	// Opens is when the owner next allows a replacement, if it allows none now and that time is known.
	Opens time.Time `json:"opens,omitzero"`
	// Blocked counts the owner's nodes that have a BlockedBy, in this change or in another.
	Blocked int `json:"blocked,omitzero"`
}

// Cost is an estimate in US dollars an hour. It gates nothing.
type Cost struct {
	// Nodes counts those that have a price both before and after.
	Nodes  int     `json:"nodes"`
	Before float64 `json:"before"`
	After  float64 `json:"after"`
	// Basis says which prices these are.
	Basis string `json:"basis"`
}

// Stage is what happens to one part of a cluster during an upgrade.
type Stage struct {
	// Step counts from 1. Stages with the same step run side by side.
	Step int    `json:"step"`
	Part Part   `json:"part"`
	Kind string `json:"kind"`
	Name string `json:"name"`
	// Detail says what happens, and Nodes how many of the nodes at hand get replaced in it.
	Detail string `json:"detail"`
	Nodes  int    `json:"nodes"`
}

// Part is a part of a cluster that is upgraded as one.
type Part string

// The parts, in the order in which they are upgraded.
const (
	ControlPlane Part = "control plane"
	Addons       Part = "addons"
	Workers      Part = "workers"
)
