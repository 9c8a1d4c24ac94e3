package sandbox

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/fieldpath"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/report"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/sandbox/internal/kube"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/sandbox/internal/store"
)

// settling lets the objects of one kubectl apply arrive together.
const settling = 200 * time.Millisecond

// Watch does as Simulate, and again whenever somebody else changes an object or the emulator, which it asks at each interval.
// It applies the manifests once. The reports of later passes hold only the results that have changed.
// If the first pass fails it returns the error; later errors go to tell, and it tries again. It ends with ctx, or when tell fails.
func (s *Sandbox) Watch(ctx context.Context, rehearsal Rehearsal, interval time.Duration, tell func(Outcome, error) error) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	cluster, err := s.cluster(ctx)
	if err != nil {
		return err
	}
	w := &watcher{name: s.name, rehearsal: rehearsal}
	if w.changes, err = cluster.Watch(ctx); err != nil {
		return err
	}
	outcome, _, err := w.look(ctx, true)
	if err != nil {
		return err
	}
	w.rehearsal.Manifests = nil
	for passed := true; ; outcome, passed, err = w.look(ctx, err != nil) {
		if ctx.Err() != nil {
			return ctx.Err()
		} else if passed || err != nil {
			if err := tell(outcome, err); err != nil {
				return err
			}
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-w.changes.Arrived:
			time.Sleep(settling)
		case <-time.After(interval):
		}
	}
}

type watcher struct {
	name      string
	rehearsal Rehearsal
	changes   *kube.Changes
	// facts is a digest of the emulator and the overlays, from before the last pass.
	facts [sha256.Size]byte
	// gists are those of the last pass's results. It is nil before the first.
	gists map[kube.Key]string
}

// look makes a pass if there is a cause. Our own writes are none, so they cannot go round in a loop.
func (w *watcher) look(ctx context.Context, anyway bool) (outcome Outcome, passed bool, err error) {
	s, err := Open(w.name) // a load may have moved it to another region
	if err != nil {
		return outcome, false, err
	}
	facts, err := s.digest(ctx)
	if err != nil || !w.changes.ByOthers() && facts == w.facts && !anyway {
		return outcome, false, err
	}
	cluster, err := s.cluster(ctx)
	if err != nil {
		return outcome, false, err
	}
	defer w.changes.Expect(cluster)
	if outcome, err = s.pass(ctx, cluster, w.rehearsal); err != nil {
		return outcome, false, err
	}
	earlier := w.gists
	w.facts, w.gists = facts, map[kube.Key]string{}
	for key, result := range resultsByKey(outcome.stored) {
		w.gists[key] = gist(result)
	}
	if earlier != nil {
		outcome.Report.Results = slices.DeleteFunc(outcome.Report.Results, func(result report.Result) bool {
			key := kube.KeyOfResult(&result)
			return earlier[key] == w.gists[key]
		})
	}
	return outcome, true, nil
}

// gist is what a reader would miss if a result were not shown again.
func gist(result *report.Result) string {
	return fmt.Sprint(result.Verdict, fieldpath.Get(result.Object, "metadata.uid"), result.Rejections, result.Findings, result.Selections)
}

func (s *Sandbox) digest(ctx context.Context) (digest [sha256.Size]byte, err error) {
	listing, err := s.emulator().List(ctx, false)
	if err != nil {
		return digest, err
	}
	text, err := json.Marshal(listing.Held())
	for _, file := range []string{store.AccountFile, store.ObjectsFile} {
		if info, err := os.Stat(s.folder.Path(file)); err == nil {
			text = fmt.Append(text, info.ModTime(), info.Size())
		}
	}
	return sha256.Sum256(text), err
}
