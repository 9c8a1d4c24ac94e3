package plugin

import (
	"context"
	"errors"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/samber/lo"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/plugin/internal/cluster"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/plugin/internal/sources"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/inventory"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/source/lookup"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/tui/source"
)

const (
	// uiPace bounds how often a busy cluster has the tables made anew.
	uiPace = 200 * time.Millisecond
	// uiTick is how often ages move on, and Secrets and ConfigMaps are read again.
	uiTick = 30 * time.Second
	// podPace is uiPace for the Pods, of which a large cluster changes some all the time.
	podPace = 2 * time.Second
	// A server is asked for a sign of life at each pingPause, and has pingPatience to give one.
	pingPause, pingPatience = 4 * time.Second, 8 * time.Second
)

// clusterWatch gathers the facts in three waves, so that the first table waits for nothing but its own objects:
// the main kinds; then what they relate to, and AWS; then the Secrets and ConfigMaps that those name.
// All Nodes and Pods follow only once the UI wants them.
type clusterWatch struct {
	*uiSource
	client *cluster.Client
	scope  lookup.Scope
	// news carries changes from the waves' goroutines to the one that owns the fields below.
	news chan func()

	base                  sim.Input
	tabs, related, named  cluster.State
	pending, pods         cluster.State
	silence               error
	hasRelated, hasNamed  bool
	hasBase, readingNamed bool
	asked                 []lookup.Query
	baseErr               error
	serverVersion         string
}

func (s *uiSource) watchCluster(ctx context.Context, namespace string, stale bool, send func(source.Facts)) {
	client, err := s.from.Cluster()
	if err != nil {
		send(source.Facts{Trouble: err.Error()})
		return
	}
	w := &clusterWatch{uiSource: s, client: client, scope: lookup.Scope{Namespace: namespace}, news: make(chan func()), base: s.first}
	w.hasBase = !stale && !s.from.ReadsAWS()
	tabs, related := w.queries()
	go w.mirror(ctx, tabs, uiPace, func(state cluster.State) {
		if w.tabs = state; related != nil && !state.Pending() {
			go w.mirror(ctx, []lookup.Query{lookup.PendingPodsQuery(namespace)}, uiPace, func(state cluster.State) { w.pending = state })
			go w.mirror(ctx, related, uiPace, func(state cluster.State) { w.related, w.hasRelated = state, !state.Pending() })
			w.readBase(ctx)
			related = nil
		}
	})
	if !s.from.UsesSandbox() {
		go func() {
			version := client.ServerVersion(ctx)
			w.tell(ctx, func() { w.serverVersion = version })
		}()
	}
	go w.followPods(ctx)
	go w.ping(ctx)
	ticker := time.NewTicker(uiTick)
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
			w.asked = nil
		case apply := <-w.news:
			apply()
		}
		w.readNamed(ctx)
		send(w.facts())
	}
}

func (w *clusterWatch) queries() (tabs, related []lookup.Query) {
	for _, query := range w.scope.Queries() {
		if slices.Contains(inventory.Kinds(), query.Kind) {
			tabs, related = append(tabs, query), append(related, lookup.EventsQuery(query.Kind, query.Namespace, ""))
		} else {
			related = append(related, query)
		}
	}
	return tabs, related
}

func (w *clusterWatch) tell(ctx context.Context, change func()) {
	select {
	case <-ctx.Done():
	case w.news <- change:
	}
}

func (w *clusterWatch) mirror(ctx context.Context, queries []lookup.Query, pace time.Duration, take func(cluster.State)) {
	for mirror := w.client.Watch(ctx, queries); ; {
		state, _, err := mirror.Next(ctx)
		if err != nil {
			return
		}
		if w.tell(ctx, func() { take(state) }); !state.Pending() {
			time.Sleep(pace)
		}
	}
}

// followPods watches what tells whether a node can go, from when the UI wants that.
func (w *clusterWatch) followPods(ctx context.Context) {
	select {
	case <-ctx.Done():
		return
	case <-w.podsWanted:
	}
	withPods := w.scope
	withPods.Explain = true
	w.mirror(ctx, lo.Without(withPods.Queries(), w.scope.Queries()...), podPace, func(state cluster.State) {
		if !state.Pending() {
			w.pods = state
		}
	})
}

// ping finds a server that hangs, which a watch cannot tell from one with no news.
func (w *clusterWatch) ping(ctx context.Context) {
	var last error
	for ctx.Err() == nil {
		err := w.client.Ping(ctx, pingPatience)
		if (err == nil) != (last == nil) {
			w.tell(ctx, func() { w.silence = err })
		}
		last = err
		select {
		case <-ctx.Done():
		case <-time.After(pingPause):
		}
	}
}

// readBase reads the account, from AWS or again from its files.
func (w *clusterWatch) readBase(ctx context.Context) {
	if w.hasBase {
		return
	}
	go func() {
		read := w.from.Files
		if w.from.ReadsAWS() {
			read = func(ctx context.Context) (sim.Input, error) { return w.from.Load(ctx, sources.State, lookup.Scope{}) }
		}
		input, err := read(ctx)
		w.tell(ctx, func() {
			if w.hasBase, w.baseErr = true, err; err == nil {
				w.base = input
			}
		})
	}()
}

// readNamed reads instead of watching, since a watch for each of a fleet's Secrets would be too many.
func (w *clusterWatch) readNamed(ctx context.Context) {
	if !w.hasRelated || w.readingNamed {
		return
	}
	queries := w.scope.FollowUps(slices.Concat(w.tabs.Objects, w.related.Objects))
	if sameQueries(queries, w.asked) {
		w.hasNamed = true
		return
	}
	w.asked, w.readingNamed = queries, true
	go func() {
		state, err := w.client.Read(ctx, queries)
		w.tell(ctx, func() {
			if w.readingNamed, w.hasNamed = false, true; err == nil {
				w.named = state
			}
		})
	}()
}

func sameQueries(a, b []lookup.Query) bool {
	inA := make(map[lookup.Query]bool, len(a))
	for _, query := range a {
		inA[query] = true
	}
	return len(a) == len(b) && !slices.ContainsFunc(b, func(query lookup.Query) bool { return !inA[query] })
}

func (w *clusterWatch) facts() source.Facts {
	pods := w.pending
	if len(w.pods.Answers) > 0 && w.pods.Err(lookup.PendingPodsQuery("").Kind) == nil {
		pods = w.pods
	}
	state := cluster.State{
		Objects: slices.Concat(w.tabs.Objects, w.related.Objects, w.named.Objects, pods.Objects),
		Answers: slices.Concat(w.tabs.Answers, w.related.Answers, w.named.Answers, pods.Answers),
	}
	facts := source.Facts{Input: w.base, Gaps: map[schema.GroupKind]source.Gap{}, Warnings: append(state.Warnings(), w.warnings.all()...)}
	facts.Input.ServerVersion = w.serverVersion
	if facts.Input.State, facts.Input.Listed = state.Objects, state.Listed(); w.readingNamed {
		// A name that is yet to be read must not pass for one that does not exist.
		for _, query := range w.asked {
			facts.Input.Listed[query.Kind.GroupKind] = facts.Input.Listed[query.Kind.GroupKind] && len(w.asked) <= len(w.named.Answers)
		}
	}
	slices.Sort(facts.Warnings)
	facts.Warnings = slices.Compact(facts.Warnings)
	if !w.hasNamed {
		facts.Awaited = "the related objects"
	} else if !w.hasBase {
		facts.Awaited = "AWS"
	}
	if w.baseErr != nil {
		facts.Trouble = "No fresh AWS facts (r tries again): " + w.baseErr.Error()
	}
	if w.silence != nil {
		facts.Trouble = "No connection, trying again: " + w.silence.Error()
	}
	for _, kind := range inventory.TabKinds() {
		if !slices.ContainsFunc(state.Answers, func(answer cluster.Answer) bool { return answer.Query.Kind == kind }) {
			facts.Gaps[kind.GroupKind] = gapOf(cluster.ErrPending)
		} else if err := state.Err(kind); err != nil {
			gap := gapOf(err)
			facts.Gaps[kind.GroupKind] = gap
			if gap.Cause == source.Unreachable && slices.Contains(inventory.Kinds(), kind) {
				facts.Trouble = "No connection, trying again: " + gap.Message
			}
		}
	}
	return facts
}

func gapOf(err error) source.Gap {
	gap := source.Gap{Cause: source.Unreachable, Message: err.Error()}
	switch {
	case errors.Is(err, cluster.ErrPending):
		gap.Cause = source.Loading
	case apierrors.IsForbidden(err):
		gap.Cause = source.Forbidden
	case cluster.IsNotServed(err), apierrors.IsNotFound(err):
		gap.Cause = source.NotInstalled
	}
	return gap
}
