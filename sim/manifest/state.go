package manifest

import (
	"cmp"
	"context"
	"encoding/json"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/document"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/snapshotfile"
)

// State is what a cluster held, as files or snapshots tell.
type State struct {
	Objects []*Object
	// Lists are the kinds of the typed lists, such as a NodeClaimList, which tell of their kind even when empty.
	Lists []schema.GroupKind
	// Reads and CapturedAt come from snapshots. The time is that of the oldest.
	Reads      []Read
	CapturedAt time.Time
	// ServerVersion is the API server's Kubernetes version, such as 1.34, or empty.
	ServerVersion string
}

// Read is one question that a snapshot put to a cluster. What is empty did not narrow it.
type Read struct {
	// Kind has its group, as in EC2NodeClass.karpenter.k8s.aws.
	Kind      string `json:"kind"`
	Namespace string `json:"namespace,omitempty"`
	Name      string `json:"name,omitempty"`
	Labels    string `json:"labels,omitempty"`
	// Problem is Denied, or says how the read failed. It is empty if the read was answered, even with nothing.
	Problem string `json:"problem,omitempty"`
}

// Add lays another state over this one.
func (s *State) Add(other State) {
	s.Objects, s.Reads = append(s.Objects, other.Objects...), append(s.Reads, other.Reads...)
	s.Lists = append(s.Lists, other.Lists...)
	s.CapturedAt = snapshotfile.Earlier(s.CapturedAt, other.CapturedAt)
	s.ServerVersion = cmp.Or(other.ServerVersion, s.ServerVersion)
}

// ParseState is Parse for stored objects, so it takes a snapshot too.
func ParseState(ctx context.Context, file string, text []byte) (state State, err error) {
	snapshot, err := snapshotfile.Open(file, text)
	if err != nil {
		return state, err
	}
	if snapshot != nil {
		if snapshot.Objects == nil {
			return state, document.Errorf(file, 0, "this snapshot holds no objects of a cluster; give it to --account")
		}
		if json.Unmarshal(snapshot.Reads, &state.Reads) != nil {
			return state, document.Errorf(file, 0, "the snapshot's clusterReads is damaged; capture it again")
		}
		state.CapturedAt, state.ServerVersion = snapshot.CapturedAt, snapshot.ServerVersion
		text = snapshot.InPlace(snapshot.Objects)
	}
	state.Objects, err = Parse(ctx, file, text)
	return state, err
}

// Denied is the Problem of a read that the cluster does not allow.
const Denied = "denied"
