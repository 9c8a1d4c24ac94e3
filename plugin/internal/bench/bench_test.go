//go:build linux

// Package bench_test times the built plugin beside kubectl and k9s, on a real API server. make bench runs it.
package bench_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/plugin/internal/testcluster"
)

func TestMain(m *testing.M) { os.Exit(testcluster.Main(m)) }

// bench knows where the programs and the fleets are.
type bench struct {
	*testing.B
	cluster *testcluster.Cluster
	home    string
}

func (b bench) file(fleet, name string) string {
	return filepath.Join(os.Getenv("BENCH_FLEETS"), fleet, name+".json")
}

func (b bench) ours(args ...string) job { return b.job(os.Getenv("BENCH_PLUGIN"), args...) }

func (b bench) kubectl(args ...string) job { return b.job(testcluster.Program("kubectl"), args...) }

// k9s is told not to ask GitHub for its latest release.
func (b bench) k9s(args ...string) job {
	require.NoError(b, os.WriteFile(filepath.Join(b.home, "config.yaml"), []byte("k9s: {skipLatestRevCheck: true}"), 0o600))
	k9s := b.job(testcluster.Program("k9s"), args...)
	k9s.env = append(k9s.env, "K9S_CONFIG_DIR="+b.home)
	return k9s
}

func (b bench) job(program string, args ...string) job {
	return job{program: program, args: args, env: []string{
		"KUBECONFIG=" + b.cluster.Kubeconfig, "HOME=" + b.home, "TERM=xterm-256color", "AWS_EC2_METADATA_DISABLED=true", "PATH=" + os.Getenv("PATH"),
	}}
}

func (b bench) simulate(fleet string) job {
	args := []string{"simulate", "-f", b.file(fleet, "manifests"), "--now", "2026-12-01T12:00:00Z"}
	if !strings.HasPrefix(fleet, "sets") {
		args = append(args, "--account", b.file(fleet, "account"))
	}
	return b.ours(args...)
}

func (b bench) plan(fleet string) job {
	return b.ours("plan", "-f", b.file(fleet, "edited"), "--state", b.file(fleet, "state"), "--account", b.file(fleet, "account"), "--now", "2026-12-01T12:00:00Z")
}

func (b bench) planWithPods(fleet string) job {
	plan := b.plan(fleet)
	plan.args = append(plan.args, "--state", b.file(fleet, "workloads"))
	return plan
}

// newBench starts a table.
func newBench(tb *testing.B) bench {
	require.NotEmpty(tb, os.Getenv("BENCH_PLUGIN"), "run this with make bench")
	fmt.Print("\n| job | first | second | time ratio | memory ratio |\n| --- | --- | --- | --- | --- |\n")
	return bench{B: tb, cluster: testcluster.Shared(tb), home: tb.TempDir()}
}

func (b bench) compare(name string, first, second job) {
	us, them := b.measure(first, second)
	fmt.Printf("| %s | %s | %s | %.2f | %.2f |\n", name, us, them, us.seconds/them.seconds, us.mebibytes/them.mebibytes)
}

func BenchmarkBesidePeers(tb *testing.B) {
	b := newBench(tb)
	dryRun := func(fleet string) job { return b.kubectl("apply", "--dry-run=server", "-f", b.classesOf(fleet)) }
	b.compare("`simulate`, one class", b.simulate("one"), dryRun("one"))
	b.compare("`simulate`, the fleet", b.simulate("karpenter"), dryRun("karpenter"))

	b.store("karpenter", "EC2NodeClass", "NodePool")
	get := []string{"get", "ec2nodeclasses"}
	describe := []string{"describe", "ec2nodeclass/team-0007"}
	b.compare("`get`, 200 classes", b.ours(get...), b.kubectl(get...))
	b.compare("`describe`, one class", b.ours(describe...), b.kubectl(describe...))
	b.compare("`ui`, to the first table", b.ours("ui").until("team-0"), b.k9s("--splashless", "--command", "ec2nodeclasses").until("team-0"))

	b.store("karpenter", "NodeClaim")
	b.compare("`get`, with the NodeClaims stored", b.ours(get...), b.kubectl(get...))
	b.compare("`describe`, with the NodeClaims stored", b.ours(describe...), b.kubectl(describe...))
	b.compare("`plan`, the fleet", b.plan("karpenter"), b.kubectl("get", "nodeclaims", "-o", "json"))
	b.compare("`plan`, the fleet with 50,000 pods", b.planWithPods("karpenter"), b.plan("karpenter"))
}

func BenchmarkTenTimesTheInput(tb *testing.B) {
	b := newBench(tb)
	b.compare("`simulate`, 200 and 20 classes", b.simulate("karpenter"), b.simulate("karpenter-small"))
	b.compare("`plan`, 5,000 and 500 nodes", b.plan("karpenter"), b.plan("karpenter-small"))
	b.compare("`plan`, 50,000 and 5,000 nodes", b.plan("karpenter-large"), b.plan("karpenter"))
	b.compare("`simulate`, 1,000 and 100 AWSMachines", b.simulate("machines"), b.simulate("machines-small"))
	b.compare("`simulate`, 20 sets over 500 and 50 Clusters", b.simulate("sets"), b.simulate("sets-small"))
}

// The AWS facts come from a file, since no emulator holds a fleet of this size.
func BenchmarkPodsOnTheServer(tb *testing.B) {
	b := newBench(tb)
	b.store("karpenter", "EC2NodeClass", "NodePool", "NodeClaim")
	b.storeWorkloads("karpenter")
	listPods := b.kubectl("get", "pods", "--all-namespaces", "-o", "json")
	onServer := func(args ...string) job {
		return b.ours(append(args, "--account", b.file("karpenter", "account"), "--now", "2026-12-01T12:00:00Z")...)
	}
	b.compare("`snapshot`", onServer("snapshot", filepath.Join(b.home, "snapshot.json.gz"), "--no-aws"), listPods)
	b.compare("`plan`", onServer("plan", "-f", b.file("karpenter", "edited")), listPods)
}
