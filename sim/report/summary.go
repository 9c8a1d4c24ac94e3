package report

// Summary is what a plan concludes of nodes. Headlines, exit codes and edit go by this alone.
type Summary struct {
	// Replaced counts the nodes that the change replaces or deletes, blocked ones among them.
	Replaced int `json:"replaced"`
	// Deleted counts those of them whose place nothing takes.
	Deleted int `json:"deleted"`
	// Blocked counts those of them that will stay, for now or for good.
	Blocked int `json:"blocked"`
	// AlreadyDrifted counts the nodes that go with or without the change.
	AlreadyDrifted int `json:"alreadyDrifted"`
	// Undecided counts the nodes at hand of which it was not shown whether they go.
	Undecided int `json:"undecided"`
	// Uncounted means that nodes go which the state does not hold.
	Uncounted bool `json:"uncounted"`
	// Unknown means that something is undecided, be it a node at hand or not, or that nothing was evaluated.
	Unknown bool `json:"unknown"`
	// Evaluated counts the objects that can bear on nodes and were looked at.
	Evaluated int `json:"evaluated"`
	// Complete means that no other nodes go than those that are counted.
	Complete bool `json:"complete"`
}

// fate is what becomes of one node. Where changes disagree, the later one in this list holds.
type fate int

const (
	fateUndecided fate = iota + 1
	fateDriftedAlready
	fateBlocked
	fateReplaced
	fateDeleted
)

// Summarize sums up the changes that came of evaluating some objects. A node that several changes list counts once.
func Summarize(changes []Change, evaluated int) Summary {
	summary := Summary{Evaluated: evaluated, Unknown: evaluated == 0}
	fates := map[[2]string]fate{}
	placed, anywhere := map[string]bool{}, map[string]bool{}
	meet := func(change Change, node string, met fate) {
		key := [2]string{change.Namespace, node}
		fates[key] = max(fates[key], met)
		placed[node] = true
	}
	halted := haltedOwners(changes)
	for _, change := range changes {
		for _, node := range change.Replaced {
			meet(change, node.Name, fateOf(node, halted[[2]string{change.Namespace, node.Owner}]))
		}
		for _, node := range change.Undecided {
			summary.Unknown = true
			switch {
			case node.Uncounted:
			case node.Anywhere:
				anywhere[node.Name] = true
			default:
				meet(change, node.Name, fateUndecided)
			}
		}
		summary.Uncounted = summary.Uncounted || change.Uncounted
		summary.Deleted += change.ScaledDown
	}
	counts := map[fate]int{}
	for _, met := range fates {
		counts[met]++
	}
	for node := range anywhere {
		if !placed[node] {
			counts[fateUndecided]++
		}
	}
	summary.Undecided = counts[fateUndecided]
	summary.AlreadyDrifted = counts[fateDriftedAlready]
	summary.Blocked = counts[fateBlocked]
	summary.Deleted += counts[fateDeleted]
	summary.Replaced = counts[fateReplaced] + summary.Blocked + summary.Deleted
	summary.Complete = !summary.Unknown && !summary.Uncounted
	return summary
}

// Summary is what this change alone comes to.
func (c Change) Summary() Summary {
	return Summarize([]Change{c}, 1)
}

// haltedOwners returns those that allow no replacement now, by namespace and name. One change gives an owner's pace for all.
func haltedOwners(changes []Change) map[[2]string]bool {
	halted := map[[2]string]bool{}
	for _, change := range changes {
		for _, rollout := range change.Rollouts {
			if rollout.AtOnce == 0 {
				halted[[2]string{change.Namespace, rollout.Owner}] = true
			}
		}
	}
	return halted
}

func fateOf(node Replacement, halted bool) fate {
	switch {
	case node.Already:
		return fateDriftedAlready
	case node.Deleted:
		return fateDeleted
	case node.BlockedBy != "" || halted:
		return fateBlocked
	default:
		return fateReplaced
	}
}

// Verification counts the stored objects that were held against their prediction.
type Verification struct {
	// Compared leaves out the Unverified.
	Compared int `json:"compared"`
	Matching int `json:"matching"`
	// Unverified are those for which facts are missing, named as Result.Ref names them.
	Unverified []Undecided `json:"unverified"`
}

// Difference is a value that the cluster has and the simulator does not predict, or the reverse.
type Difference struct {
	Kind      string `json:"kind"`
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
	Path      string `json:"path"`
	Stored    any    `json:"stored"`
	Predicted any    `json:"predicted"`
	// Cause is the likeliest one. It is a guess.
	Cause  string `json:"cause"`
	Source Place  `json:"source"`
}

// Ref names the object as Result.Ref does.
func (d Difference) Ref() string {
	return ref(d.Kind, d.Namespace, d.Name)
}
