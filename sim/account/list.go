package account

import (
	"fmt"
	"maps"
	"slices"

	"sync"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/report"
)

// List is what the files hold under one key. A miss in it means "there is none" only if it is Complete.
type List[T any] struct {
	key     string
	command string
	id      func(T) string
	// fold maps the spellings of an id to one. It may be nil.
	fold  func(string) string
	check func(*T) error
	reach reach

	items []T
	byID  map[string]int
	// facets is nil from a change of the items until they are sorted again.
	facets   *sync.Map
	files    []string
	listed   bool
	cutShort bool
	unsorted bool

	// disproof says why the list is not whole, whatever it looks like. Only a view of an account has one, or a blindSpot.
	disproof  string
	blindSpot blindSpot

	// removed are the items that a draft has deleted, and unsettled means that it has made the list uncertain.
	removed   []T
	unsettled bool

	// fromFiles holds the ids of the items that Record must not replace.
	fromFiles map[string]bool
	// recorded means that the account holds a capture, and answered that the capture got something of this list.
	recorded, answered bool
	answers            map[string]Answer
	// readWhole means that a capture asked for the whole list, and got it.
	readWhole bool
	// searches are those that went well, and problem is that of some query that did not.
	searches []Query
	problem  string
	watcher  *watcher
}

// Key is the list's key in an account file.
func (l *List[T]) Key() string { return l.key }

// Items are in order of id. Callers must not change them.
func (l *List[T]) Items() []T {
	l.noteUse()
	return l.items
}

// Files are those that had the key, but for snapshots, which say themselves whether they hold all.
func (l *List[T]) Files() []string { return l.files }

// Get returns the item with an id; for what AWS addresses by name, with that name.
func (l *List[T]) Get(id string) (item T, found bool) {
	item, found = l.Peek(id)
	switch l.noteUse(); {
	case l.watcher == nil || id == "":
	case !found:
		l.Settles(Query{ID: id})
	case l.reach == abridged:
		l.watcher.note(Query{Key: l.key, ID: l.id(item)})
	}
	return item, found
}

// Peek is Get for a guess at an id: a miss gives a capture no reason to ask AWS.
func (l *List[T]) Peek(id string) (item T, found bool) {
	if i, ok := l.byID[l.folded(id)]; ok {
		return l.items[i], true
	}
	return item, false
}

func (l *List[T]) noteUse() {
	if l.watcher != nil && l.reach != endless {
		l.watcher.note(Query{Key: l.key})
	}
}

// Captured reports whether any file had the key, even with no item.
func (l *List[T]) Captured() bool {
	l.noteUse()
	return len(l.files)+len(l.items) > 0 || l.answered
}

// Complete reports whether AWS has no more than these items.
func (l *List[T]) Complete() bool {
	l.noteUse()
	return l.looksWhole()
}

func (l *List[T]) looksWhole() bool {
	return l.listed && !l.cutShort && l.disproof == "" && (!l.recorded || l.reach != endless)
}

// Gap says why the list is not Complete, and what would make it so.
func (l *List[T]) Gap() string {
	switch {
	case l.Complete():
		return ""
	case l.disproof != "":
		return l.disproof
	case l.problem != "":
		return l.problemGap(l.problem)
	case l.recorded && l.reach == endless:
		return fmt.Sprintf("a snapshot holds only the %s that were asked for: %s", l.key, captureAgain)
	case !l.Captured():
		return NotCaptured("", l.key, l.command).Why
	default:
		return fmt.Sprintf("%s is only partly captured: export all that is needed with `%s`", l.key, l.command)
	}
}

// NotCaptured says that something could not be checked for want of facts, which a command prints.
func NotCaptured(what, facts, command string) report.Unchecked {
	why := fmt.Sprintf("%s was not captured: add the output of `%s` with --account", facts, command)
	return report.Unchecked{What: what, Why: why, Export: command}
}

// Lack says that something could not be checked, since the list is not Complete.
func (l *List[T]) Lack(what string) report.Unchecked {
	return l.lack(what, l.Gap())
}

// LackOf is Lack for one query that the list does not settle.
func (l *List[T]) LackOf(what string, query Query) report.Unchecked {
	return l.lack(what, l.GapOf(query))
}

func (l *List[T]) lack(what, why string) report.Unchecked {
	entry := report.Unchecked{What: what, Why: why}
	if !l.Complete() && !l.Captured() && !l.recorded && l.disproof == "" && l.problem == "" {
		entry.Export = l.command
	}
	return entry
}

func (l *List[T]) folded(id string) string {
	if l.fold == nil {
		return id
	}
	return l.fold(id)
}

// put adds an item, or replaces the one with its id.
func (l *List[T]) put(item T) {
	l.facets = nil
	id := l.folded(l.id(item))
	if i, ok := l.byID[id]; ok {
		l.items[i] = item
		return
	}
	if l.byID == nil {
		l.byID = map[string]int{}
	}
	l.byID[id], l.items, l.unsorted = len(l.items), append(l.items, item), true
}

func (l *List[T]) sort() {
	l.facets = &sync.Map{}
	if !l.unsorted {
		return
	}
	ids := slices.Sorted(maps.Keys(l.byID))
	sorted := make([]T, len(ids))
	for i, id := range ids {
		sorted[i], l.byID[id] = l.items[l.byID[id]], i
	}
	l.items, l.unsorted = sorted, false
}

func (l *List[T]) seenIn(file string, whole bool) {
	if l.listed = l.listed || whole; !slices.Contains(l.files, file) {
		l.files = append(l.files, file)
	}
}

func (l *List[T]) markPartial() { l.cutShort = true }

// absorb moves the items of other into l.
func (l *List[T]) absorb(other *List[T]) {
	for _, item := range other.items {
		l.put(item)
	}
	for _, file := range other.files {
		l.seenIn(file, other.listed)
	}
	l.cutShort = l.cutShort || other.cutShort
}
