// Package capturing is what the snapshot command prints.
package capturing

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/samber/lo"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/plugin/internal/cluster"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/account"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/capture"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/manifest"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/report"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/source/lookup"
)

const (
	labelWidth = 10
	lineWidth  = 100
)

// PrintOrigins says what is about to be read, so that a wrong account or context can be stopped. Either may be nil.
func PrintOrigins(out io.Writer, aws *capture.Reader, kube *cluster.Client) {
	if aws != nil {
		printRow(out, "Account", aws.Account+" as "+aws.Caller)
		printRow(out, "Region", strings.TrimSuffix(aws.Region+" at "+aws.Endpoint, " at "))
	}
	if kube != nil {
		printRow(out, "Cluster", strings.TrimPrefix(kube.Context+" at "+kube.Server, " at "))
	}
}

// PrintSummary says what a snapshot holds, what was denied or failed, and what it leaves out.
func PrintSummary(out io.Writer, snapshot capture.Snapshot, path string, size int) error {
	var denied, failed, leftOut []string
	if facts := snapshot.Account; facts == nil {
		leftOut = append(leftOut, "AWS")
	} else {
		printRow(out, "From AWS", counted(facts.Counts())...)
		denied, failed = problems(facts)
		leftOut = append(leftOut, "images and parameters that nothing asked for (-f adds those of manifests)", "SecureString values")
	}
	if state := snapshot.State; state == nil {
		leftOut = slices.Insert(leftOut, 0, "the cluster")
	} else {
		kinds := map[string]int{}
		for _, object := range state.Objects {
			kinds[object.GetKind()]++
		}
		printRow(out, "Objects", counted(kinds)...)
		refused, others := lo.FilterReject(state.Reads, func(read manifest.Read, _ int) bool { return read.Problem == manifest.Denied })
		denied = append(denied, kindsOf(refused)...)
		failed = append(failed, lookup.ReadProblems(others)...)
		leftOut = append(leftOut, "Secrets' values", "pods' images and variables")
	}
	if !snapshot.KeepUserData {
		leftOut = append(leftOut, "user data and the like, but for digests")
	}
	printRow(out, "Denied", denied...)
	if len(failed) > 0 {
		printRow(out, "Failed", failed...)
	}
	printRow(out, "Left out", leftOut...)
	return printEnd(out, snapshot, path, size, len(denied) > 0)
}

func printEnd(out io.Writer, snapshot capture.Snapshot, path string, size int, denied bool) error {
	if path == "-" {
		path = "the snapshot"
	}
	end := fmt.Sprintf("\nWrote %s, %d kB.", report.Printable(path), (size+999)/1000)
	if snapshot.KeepUserData {
		end += " It holds user data and the like, so share it with care."
	}
	if denied {
		end += "\nWhat depends on a denied read will be unknown; --print-policy gives the access that is needed."
	}
	_, err := fmt.Fprintln(out, end)
	return err
}

func problems(facts *account.Account) (denied, failed []string) {
	for _, answer := range facts.Answers() {
		if answer.Denied {
			denied = append(denied, answer.Action)
		} else if answer.Failure != "" {
			failed = append(failed, answer.Action+" ("+answer.Failure+")")
		}
	}
	return union(denied, nil), union(failed, nil)
}

// plainNames replace the keys that say little by themselves.
var plainNames = map[string]string{"Reservations": "Instances", "cluster": "EKS clusters", "clusters": ""}

func counted(counts map[string]int) []string {
	var entries []string
	for key, count := range counts {
		name, renamed := plainNames[key]
		if !renamed {
			name = key
		}
		if name != "" {
			entries = append(entries, fmt.Sprint(name, " ", count))
		}
	}
	slices.Sort(entries)
	return entries
}

// printRow prints entries after a label, and wraps between them.
func printRow(out io.Writer, label string, entries ...string) {
	if len(entries) == 0 {
		entries = []string{"nothing"}
	}
	line := fmt.Sprintf("%-*s%s", labelWidth, label, report.Printable(entries[0]))
	for _, entry := range entries[1:] {
		if entry = report.Printable(entry); len(line)+len(entry)+2 < lineWidth {
			line += ", " + entry
			continue
		}
		fmt.Fprintln(out, line+",")
		line = strings.Repeat(" ", labelWidth) + entry
	}
	fmt.Fprintln(out, line)
}

func kindsOf(reads []manifest.Read) []string {
	kinds := lo.UniqMap(reads, func(read manifest.Read, _ int) string { return schema.ParseGroupKind(read.Kind).Kind })
	slices.Sort(kinds)
	return kinds
}
