package plugin_test

import (
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/plugin/internal/testcluster"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/report"
)

const captureSecretValue = "apiVersion: v1\nkind: Secret\nmetadata: {name: cloud, namespace: kube-system}\nstringData: {key: hush-value}\n"

var captureSecretHash = fmt.Sprintf("sha256:%x", sha256.Sum256([]byte(captureSecretValue)))

func captureSet(name string, resources ...string) string {
	return fmt.Sprintf(`---
apiVersion: addons.cluster.x-k8s.io/v1beta2
kind: ClusterResourceSet
metadata: {name: %s, namespace: captured}
spec: {clusterSelector: {matchLabels: {site: edge}}, resources: [%s]}
`, name, strings.Join(resources, ", "))
}

// captureState has "hush" wherever a cluster can hold a secret, and "unread" where nothing looks.
var captureState = capturePinned + captureSet("cloud", "{kind: Secret, name: cloud}", "{kind: ConfigMap, name: wrapped}", "{kind: ConfigMap, name: gone}") + fmt.Sprintf(`---
apiVersion: cluster.x-k8s.io/v1beta2
kind: Cluster
metadata: {name: edge, namespace: captured, labels: {site: edge}}
spec: {paused: false}
---
apiVersion: v1
kind: Secret
type: addons.cluster.x-k8s.io/resource-set
metadata:
  name: cloud
  namespace: captured
  uid: 5e0d6e00-0000-4000-8000-00000000c10d
  annotations: {kubectl.kubernetes.io/last-applied-configuration: '{"stringData": {"key": "hush-applied"}}'}
data: {secret.yaml: %s}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: wrapped, namespace: captured}
data: {secret.yaml: %q}
---
{apiVersion: v1, kind: Secret, metadata: {name: unread, namespace: captured}, stringData: {key: hush-other}}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: karpenter, namespace: captured, annotations: {note: hush-note}}
spec:
  selector: {matchLabels: {app: karpenter}}
  template:
    metadata: {labels: {app: karpenter}}
    spec:
      containers:
        - name: controller
          image: example.com/karpenter:1.14.1
          args: [--token, hush-flag, --reserved-enis=1]
          env: [{name: CLUSTER_NAME, value: shop}, {name: AWS_SECRET_ACCESS_KEY, value: hush-key}]
`, base64.StdEncoding.EncodeToString([]byte(captureSecretValue)), strings.Replace(captureSecretValue, "cloud", "other", 1)) + captureBudget +
	capturePod("name: budgeted, labels: {app: db}") + capturePod("name: pinned, annotations: {karpenter.sh/do-not-disrupt: 'true'}") + capturePod("name: plain, annotations: {note: hush-note}")

const captureBudget = `---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: db, namespace: captured}
spec: {maxUnavailable: 0, selector: {matchLabels: {app: db}}}
`

func capturePod(metadata string) string {
	return "---\n{apiVersion: v1, kind: Pod, metadata: {namespace: captured, " + metadata +
		"}, spec: {nodeName: one, containers: [{name: app, image: unread, args: [hush-flag], env: [{name: PASSWORD, value: hush-pod}]}]}}\n"
}

func assertCaptureIsRedacted(t *testing.T, file string) {
	t.Helper()
	text := captureText(t, file)
	for _, secret := range []string{"hush", "unread", base64.StdEncoding.EncodeToString([]byte(captureSecretValue))} {
		assert.NotContains(t, text, secret)
	}
	for _, needed := range []string{captureSecretHash, "budgeted", "pinned", "plain", "karpenter:1.14.1", "CLUSTER_NAME", "--reserved-enis=1"} {
		assert.Contains(t, text, needed)
	}
}

func TestSnapshotKeepsWhatABindingNeedsAndNoSecret(t *testing.T) {
	state := writeFile(t, "state.yaml", captureState)
	plan := func(origin string) map[string]any {
		return captureOutcomes(run(t, "plan", origin, "-o", "json", "--now", "2026-12-01T00:00:00Z").report(t))
	}

	file, _ := captured(t, "--no-aws", "--state", state)

	assertCaptureIsRedacted(t, file)
	assert.Contains(t, fmt.Sprint(plan("--snapshot=" + file)["ClusterResourceSetBinding/edge"]), captureSecretHash)
	assert.Equal(t, plan("--state="+state), plan("--snapshot="+file))
}

func TestSnapshotTellsAbsentResourcesFromUnaskedOnes(t *testing.T) {
	file, _ := captured(t, "--no-aws", "--state", writeFile(t, "state.yaml", captureState))

	absent := captureResult(t, captureSet("new", "{kind: ConfigMap, name: gone}"), "--snapshot", file)
	unasked := captureResult(t, captureSet("new", "{kind: ConfigMap, name: unasked}"), "--snapshot", file)

	assert.Contains(t, fmt.Sprint(absent.Findings), "gone")
	assert.NotContains(t, fmt.Sprint(absent.Findings), "is not among the inputs")
	assert.Contains(t, fmt.Sprint(unasked.Findings), "is not among the inputs")
	assert.Contains(t, fmt.Sprint(unasked.Unchecked), "unasked")
}

func TestSnapshotLeavesOpenWhatOnlySecretValuesCouldTell(t *testing.T) {
	file, _ := captured(t, "--no-aws", "--state", writeFile(t, "state.yaml", captureState))
	twin := fmt.Sprintf("---\n{apiVersion: v1, kind: ConfigMap, metadata: {name: twin, namespace: captured}, data: {a: %q}}\n", captureSecretValue+"# the same\n")
	rotated := "---\n{apiVersion: v1, kind: Secret, metadata: {name: cloud, namespace: captured}, stringData: {other.yaml: '{}'}}\n"

	doubled := captureResult(t, captureSet("new", "{kind: ConfigMap, name: twin}")+twin, "--snapshot", file)
	edited := runWithInput(t, captureSet("new", "{kind: Secret, name: cloud}")+rotated, "simulate", "-f", "-", "--snapshot", file, "-o", "json").report(t)

	assert.Contains(t, fmt.Sprint(doubled.Unchecked), "agree on Secret kube-system/cloud")
	assert.Contains(t, fmt.Sprint(edited.Unchecked), "the key secret.yaml of Secret captured/cloud")
}

func TestSnapshotKeepsOfAJoinTokenOnlyItsLength(t *testing.T) {
	for _, token := range []string{"hush", strings.Repeat("hush", 8)} {
		secret := writeFile(t, "secret.yaml", "{apiVersion: v1, kind: Secret, metadata: {name: edge-north-jointoken, namespace: default}, stringData: {value: "+token+"}}")
		manifests := "--filename=../fixtures/demo/manifests/microk8s.yaml"
		file, _ := captured(t, "--demo", "--state", secret)
		simulate := func(args ...string) map[string]any {
			return captureOutcomes(run(t, append([]string{"simulate", manifests, "-o", "json", "--now", "2026-12-01T00:00:00Z"}, args...)...).report(t))
		}

		assert.Contains(t, captureText(t, file), fmt.Sprintf(`"size": %d`, len(token)))
		assert.NotContains(t, captureText(t, file), fmt.Sprintf("%x", sha256.Sum256([]byte(token))))
		assert.Equal(t, simulate("--demo", "--state", secret), simulate("--snapshot", file))
	}
}

func TestSnapshotKeepsWhatBlocksAReplacement(t *testing.T) {
	plan := func(args ...string) []report.Change {
		args = append(args, "-f", "../fixtures/demo/manifests/karpenter.yaml", "-o", "json", "--now", captureTime.Format(time.RFC3339))
		return run(t, append([]string{"plan"}, args...)...).report(t).Changes
	}
	pods := captureBudget
	blockers := []string{"labels: {app: db}", "annotations: {karpenter.sh/do-not-disrupt: 'true'}"}
	for _, change := range plan("--demo") {
		for i, replaced := range change.Replaced {
			pods += strings.Replace(capturePod("name: on-"+replaced.Name+", "+blockers[i%2]), "nodeName: one", "nodeName: "+replaced.Node, 1)
		}
	}
	state := writeFile(t, "pods.yaml", pods)

	file, _ := captured(t, "--demo", "--state", state)

	got := plan("--snapshot", file)
	assert.Equal(t, plan("--demo", "--state", state), got)
	assert.Contains(t, fmt.Sprint(got), "do-not-disrupt on the pod")
	assert.Contains(t, fmt.Sprint(got), "the PodDisruptionBudget captured/db")
}

func TestClusterSnapshotNeedsNoMoreThanItsRole(t *testing.T) {
	server := testcluster.Shared(t)
	server.Create(t, captureState+"---\n"+run(t, "snapshot", "--print-policy=rbac").stdout+`---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: capturer}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: kubectl-nodeclass-snapshot}
subjects: [{kind: User, name: capturer}]
`)
	plan := func(origin string) map[string]any {
		return captureOutcomes(run(t, "plan", origin, "-o", "json", "--now", "2026-12-01T00:00:00Z").report(t))
	}

	file, got := captured(t, "--no-aws", "--kubeconfig", server.Kubeconfig, "--as", "capturer")

	assert.Contains(t, got.stdout, "Denied    nothing")
	assert.NotContains(t, got.stdout, "Failed")
	assertCaptureIsRedacted(t, file)
	assert.Equal(t, plan("--kubeconfig="+server.Kubeconfig), plan("--snapshot="+file))
	invalid := strings.Replace(capturePinned, "role: node", "role: ''", 1)
	assert.Equal(t, report.Rejected, captureResult(t, invalid, "--snapshot", file).Verdict, "the cluster's own CRD keeps its rules")
}

func TestClusterSnapshotRecordsDenials(t *testing.T) {
	server := testcluster.Shared(t)

	file, got := captured(t, "--no-aws", "--kubeconfig", server.Kubeconfig, "--as", "nobody")
	plan := runWithInput(t, capturePinned, "plan", "-f", "-", "--snapshot", file)

	assert.Regexp(t, `(?s)Denied .*EC2NodeClass`, got.stdout)
	require.Equal(t, 1, plan.code, "an update must not pass for a new object")
	assert.Contains(t, plan.stderr, "the snapshot did not read the ec2nodeclasses.karpenter.k8s.aws")
}

func TestClusterEditLiveAsksForWhatTheEditNeeds(t *testing.T) {
	server := testcluster.Shared(t)
	server.Create(t, capturePinned)
	captureAccount(t)

	got := run(t, "edit", "web", "--set", "spec.amiSelectorTerms[0].alias=al2023@v20260201", "--dry-run", "-v", "--live", "--kubeconfig", server.Kubeconfig)

	assert.Contains(t, got.stdout, "ami-3420260201", got.stderr)
}

func TestSnapshotPrintsThePolicy(t *testing.T) {
	assertGolden(t, "capture-policy", run(t, "snapshot", "--print-policy").stdout)
}
