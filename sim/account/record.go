package account

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
)

// reach is how much of a list AWS can be asked for.
type reach int

const (
	// bounded lists are read whole.
	bounded reach = iota
	// named lists are read whole or, where that is denied, an item at a time.
	named
	// abridged lists are named, and the listing leaves out each item's tags.
	abridged
	// described lists are read an item at a time, and another list has their names.
	described
	// endless lists take in what is public, so they are only ever searched.
	endless
)

// StartRecording makes the account that of a capture: from now on, only an Answer makes a search of images or parameters whole.
func (a *Account) StartRecording(region, id string) error {
	a.id = cmp.Or(a.id, id)
	a.markRecorded()
	return a.pinRegion("the capture", region)
}

func (a *Account) markRecorded() {
	for _, s := range a.slots(newExtras()) {
		s.list.markRecorded()
	}
}

func (l *List[T]) markRecorded() { l.recorded = true }

// ExtrasToRecord is Extras for the one who fills them.
func (a *Account) ExtrasToRecord(cluster string) *ClusterExtras {
	if a.extras[cluster] == nil {
		a.extras[cluster] = newExtras()
	}
	return a.extras[cluster]
}

// Record lays what AWS said under what the files say. answers are those of one call.
// An item that would crash the controllers is left out, and the answers count as failed.
func (l *List[T]) Record(items []T, answers ...Answer) {
	failure := ""
	for _, item := range items {
		if err := l.check(&item); err != nil {
			failure = cmp.Or(failure, fmt.Sprintf("in %s, %v", l.id(item), err))
		} else if !l.fromFiles[l.folded(l.id(item))] {
			l.put(item)
		}
	}
	l.sort()
	for _, answer := range answers {
		answer.Failure = cmp.Or(answer.Failure, failure)
		l.remember(answer)
		l.listed = l.listed || answer.ID == "" && !answer.isSearch() && answer.Problem() == ""
	}
}

func (l *List[T]) remember(answer Answer) {
	answer.Query = answer.Sorted()
	key := l.keyOf(answer.Query)
	if earlier, ok := l.answers[key]; ok && earlier.Problem() == "" {
		return
	}
	if l.answers == nil {
		l.answers = map[string]Answer{}
	}
	l.answers[key] = answer
	switch problem := answer.Problem(); {
	case problem != "":
		l.problem = min(cmp.Or(l.problem, problem), problem) // the same whichever call ended first
	case answer.isSearch():
		l.answered, l.searches = true, append(l.searches, answer.Query)
	default:
		l.answered, l.readWhole = true, l.readWhole || answer.ID == ""
	}
}

func (l *List[T]) keyOf(query Query) string {
	query.Key, query.Cluster, query.ID = l.key, "", l.folded(query.ID)
	return query.String()
}

func (l *List[T]) sortedAnswers() []Answer {
	var answers []Answer
	for _, key := range slices.Sorted(maps.Keys(l.answers)) {
		answers = append(answers, l.answers[key])
	}
	return answers
}

// Settles reports whether the list holds all that AWS would give for a query, so that a miss means "there is none".
func (l *List[T]) Settles(query Query) bool {
	if l.Complete() && l.blindTo(query) == "" {
		return true
	}
	if answer, ok := l.answers[l.keyOf(query)]; ok && answer.Problem() == "" {
		return true
	}
	if query.ID == "" && slices.ContainsFunc(l.searches, func(made Query) bool { return made.covers(query) }) {
		return true
	}
	if l.reach == endless || query.ID != "" && (l.reach == described || l.reach != bounded && l.problem != "") {
		query.Key = l.key
		l.watcher.note(query)
	}
	return false
}

// Asked reports whether a capture made this very query, however it went.
func (l *List[T]) Asked(query Query) bool {
	_, asked := l.answers[l.keyOf(query)]
	return asked
}

// OnlySearched reports whether the items are just what other queries found, and so no fair sample for a new search.
func (l *List[T]) OnlySearched() bool {
	return l.recorded && l.reach == endless && len(l.files) == 0 && !l.listed
}

// GapOf is Gap for one query that the list does not settle.
func (l *List[T]) GapOf(query Query) string {
	if problem := l.answers[l.keyOf(query)].Problem(); problem != "" {
		return l.problemGap(problem)
	}
	if !l.recorded || l.reach != endless {
		return cmp.Or(l.Gap(), l.blindTo(query))
	}
	gap := "the snapshot did not ask for it: " + captureAgain
	if command := query.command(l.command); command != "" {
		gap += ", or add the output of `" + command + "` with --account"
	}
	return gap
}

const captureAgain = "capture it with `kubectl nodeclass snapshot FILE -f MANIFESTS`"

func (l *List[T]) problemGap(problem string) string {
	if strings.HasSuffix(problem, "denied") {
		problem += "; allow it and capture again"
	}
	return fmt.Sprintf("%s was not captured: %s", l.key, problem)
}

// Answers returns how each recorded query went, in a stable order.
func (a *Account) Answers() []Answer {
	answers := answersOf(a.slots(newExtras()))
	for _, cluster := range slices.Sorted(maps.Keys(a.extras)) {
		for _, answer := range answersOf(a.extras[cluster].slots()) {
			answer.Cluster = cluster
			answers = append(answers, answer)
		}
	}
	return answers
}

func answersOf(slots []slot) []Answer {
	answers := []Answer{}
	for _, s := range slots {
		if s.key == s.list.Key() {
			answers = append(answers, s.list.sortedAnswers()...)
		}
	}
	return answers
}

// watcher collects queries from simulations that run side by side. A nil one collects nothing.
type watcher struct{ queries sync.Map }

func (w *watcher) note(query Query) {
	if w != nil {
		w.queries.LoadOrStore(query.String(), query)
	}
}

func (l *List[T]) watch(w *watcher) { l.watcher = w }

// Wanted runs a simulation over the account, and returns the queries that would give it the facts that it looked for.
// Some may have been made already. Nothing else may use the account meanwhile.
func (a *Account) Wanted(simulate func()) []Query {
	w := &watcher{}
	a.watch(w)
	defer a.watch(nil)
	simulate()
	var queries []Query
	for _, query := range w.queries.Range {
		queries = append(queries, query.(Query))
	}
	slices.SortFunc(queries, func(a, b Query) int { return strings.Compare(a.String(), b.String()) })
	return queries
}

func (a *Account) watch(w *watcher) {
	a.watcher = w
	for _, s := range a.slots(newExtras()) {
		s.list.watch(w)
	}
}
