package kube

import (
	"context"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/fieldpath"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/manifest"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/report"
)

const driftedCondition = "Drifted"

var claimKind = schema.GroupKind{Group: "karpenter.sh", Kind: "NodeClaim"}

// MarkDrift gives NodeClaims the Drifted condition that is predicted, or takes it away. It replaces no node.
func (c *Cluster) MarkDrift(ctx context.Context, drift []report.Difference, state map[Key]*manifest.Object, now time.Time, log *Log) error {
	for _, difference := range drift {
		key := Key{GroupKind: claimKind, Name: difference.Name}
		stored := state[key]
		if stored == nil || !IsStored(stored) {
			continue
		}
		claim, what := stored.DeepCopy(), "no longer drifted"
		conditions := slices.DeleteFunc(fieldpath.Items(claim.Object, "status.conditions"), func(condition any) bool {
			return fieldpath.Text(condition, "type") == driftedCondition
		})
		if reason, drifted := difference.Predicted.(string); drifted {
			what, conditions = "marked as drifted, "+reason, append(conditions, map[string]any{
				"type": driftedCondition, "status": "True", "reason": reason, "message": reason,
				"observedGeneration": claim.GetGeneration(), "lastTransitionTime": now.UTC().Format(time.RFC3339),
			})
		}
		if err := unstructured.SetNestedSlice(claim.Object, conditions, "status", "conditions"); err != nil {
			return err
		}
		if _, err := c.note(c.at(key).UpdateStatus(ctx, claim, updating)); isOvertaken(err) {
			return ErrOvertaken
		} else if err != nil {
			return c.explain("writing back "+key.String(), err)
		}
		log.Writes = append(log.Writes, Write{key, what})
	}
	return nil
}
