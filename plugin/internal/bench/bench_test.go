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

	"io"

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

func BenchmarkBesidePeers(tb *testing.B) {
	require.NotEmpty(tb, os.Getenv("BENCH_PLUGIN"), "run this with make bench")
	b := bench{B: tb, cluster: testcluster.Shared(tb), home: tb.TempDir()}
	var table strings.Builder
	compare := func(name string, ours, peer job) {
		us, them := b.measure(ours, peer)
		fmt.Fprintf(io.MultiWriter(&table, os.Stderr), "| %s | %s | %s | %.2f | %.2f |\n", name, us, them, us.seconds/them.seconds, us.mebibytes/them.mebibytes)
	}
	dryRun := func(fleet string) job { return b.kubectl("apply", "--dry-run=server", "-f", b.classesOf(fleet)) }

	table.WriteString("| job | plugin | peer | time ratio | memory ratio |\n| --- | --- | --- | --- | --- |\n")
	compare("`simulate`, one class", b.simulate("one"), dryRun("one"))
	compare("`simulate`, the fleet", b.simulate("karpenter"), dryRun("karpenter"))

	b.store("karpenter", "EC2NodeClass", "NodePool")
	compare("`get`, 200 classes", b.ours("get", "ec2nodeclasses"), b.kubectl("get", "ec2nodeclasses"))
	compare("`describe`, one class", b.ours("describe", "ec2nodeclass/team-0007"), b.kubectl("describe", "ec2nodeclass/team-0007"))
	compare("`ui`, to the first table", b.ours("ui").until("team-0"), b.k9s("--splashless", "--command", "ec2nodeclasses").until("team-0"))

	b.store("karpenter", "NodeClaim")
	compare("`plan`, the fleet", b.plan("karpenter"), b.kubectl("get", "nodeclaims", "-o", "json"))
	compare("`plan`, the fleet with 50,000 pods", b.planWithPods("karpenter"), b.plan("karpenter"))

	b.storeWorkloads("karpenter")
	listPods := b.kubectl("get", "pods", "--all-namespaces", "-o", "json")
	account := []string{"--account", b.file("karpenter", "account"), "--now", "2026-12-01T12:00:00Z"}
	compare("`snapshot`, with the pods on the API server", b.ours(append([]string{"snapshot", filepath.Join(b.home, "snapshot.json.gz"), "--no-aws"}, account...)...), listPods)
	compare("`plan`, with the pods on the API server", b.ours(append([]string{"plan", "-f", b.file("karpenter", "edited")}, account...)...), listPods)

	table.WriteString("\n| ten times the input | large | small | time ratio | memory ratio |\n| --- | --- | --- | --- | --- |\n")
	compare("`simulate`, 200 and 20 classes", b.simulate("karpenter"), b.simulate("karpenter-small"))
	compare("`plan`, 5,000 and 500 nodes", b.plan("karpenter"), b.plan("karpenter-small"))
	compare("`plan`, 50,000 and 5,000 nodes", b.plan("karpenter-large"), b.plan("karpenter"))
	compare("`simulate`, 1,000 and 100 AWSMachines", b.simulate("machines"), b.simulate("machines-small"))
	compare("`simulate`, 20 sets over 500 and 50 Clusters", b.simulate("sets"), b.simulate("sets-small"))
	fmt.Print("\n", table.String(), "\n")
}
