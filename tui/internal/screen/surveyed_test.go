package screen

import (
	"strings"
	"testing"

	tea "charm.land/bubbletea/v2"
	"github.com/sebdah/goldie/v2"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/fixtures"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/manifest"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/tui/source"
)

const pendingPods = `
{apiVersion: v1, kind: Pod, metadata: {name: cart-0, namespace: shop, creationTimestamp: '2026-12-01T11:00:00Z'},
 spec: {containers: [{name: app, resources: {requests: {cpu: 999}}}]},
 status: {phase: Pending, conditions: [{type: PodScheduled, status: 'False', reason: Unschedulable}]}}
---
{apiVersion: v1, kind: Pod, metadata: {name: cart-1, namespace: shop, creationTimestamp: '2026-12-01T11:00:00Z'},
 spec: {nodeName: NODE, containers: [{name: app}]}, status: {phase: Pending}}
---
{apiVersion: v1, kind: Pod, metadata: {name: cart-2, namespace: shop}, spec: {nodeName: NODE, containers: [{name: app}]}, status: {phase: Running}}
`

// surveyed shows the demo's state with some pods, once the engines have been over it.
func surveyed(t *testing.T) *driver {
	input, err := fixtures.Demo(t.Context())
	require.NoError(t, err)
	pods, err := manifest.Parse(t.Context(), "pods.yaml", []byte(strings.ReplaceAll(pendingPods, "NODE", "ip-10-40-16-48")))
	require.NoError(t, err)
	input.Manifests, input.State = nil, append(input.State, pods...)
	d := drive(t, source.Facts{Input: input}, source.Options{})
	d.press("", "no subnet matches tag(?s:.*)drifted: SecurityGroupDrift")
	return d
}

func TestScreensOfASurvey(t *testing.T) {
	for name, c := range map[string]struct{ keys, pattern string }{
		"survey-classes":  {"", "fix set"},
		"survey-nodes":    {":nodes\np", "node-drifted"},
		"survey-pods":     {":pods\n", "pods-get-no-node"},
		"survey-clusters": {":clusters\n", "Parts"},
		"survey-rollouts": {"R", "at a time"},
		"survey-subnets":  {"j\n\n", "(?s)orchard-private-a.*way out"},
	} {
		t.Run(name, func(t *testing.T) {
			d := surveyed(t)
			d.app.Update(tea.WindowSizeMsg{Width: 120, Height: 40})
			large := d.press(c.keys, c.pattern)
			d.app.Update(tea.WindowSizeMsg{Width: 80, Height: 24})
			goldie.New(t).Assert(t, name, []byte(d.screen()+large))
		})
	}
}

func TestDriftIsAProblemAtEveryWidth(t *testing.T) {
	d := surveyed(t)
	d.press("p", "! web")
	for width := 80; width <= 200; width++ {
		d.app.Update(tea.WindowSizeMsg{Width: width, Height: 24})
		assert.Regexp(t, "DRIFTED.*PROBLEM", d.screen(), width)
	}
}

func TestEnterLeadsFromAPodToItsSubnets(t *testing.T) {
	d := surveyed(t)
	d.press(":pods\nj\n", "Pod/cart-1")
	for _, next := range []string{"─ . NodeClaim/general-k2x7d", "─ . NodePool/general", "─ . EC2NodeClass/web", `(?s)\[Subnets\].*subnet-01a1`} {
		d.press("\n", next)
	}
}
