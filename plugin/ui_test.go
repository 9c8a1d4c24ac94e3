package plugin_test

import (
	"context"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const uiClass = `apiVersion: karpenter.k8s.aws/v1
kind: EC2NodeClass
metadata: {name: lantern}
spec:
  role: nodes # kept
  amiSelectorTerms: [{alias: al2023@latest}]
  subnetSelectorTerms: [{tags: {tier: private}}]
  securityGroupSelectorTerms: [{name: nodes}]
`

// uiTerminal is a tmux server of the test's own.
type uiTerminal struct {
	t      *testing.T
	socket string
}

func startUI(t *testing.T, args string) uiTerminal {
	t.Helper()
	if _, err := exec.LookPath("tmux"); err != nil {
		require.NotEqual(t, "true", os.Getenv("CI"), "this test needs tmux")
		t.Skip("this test needs tmux")
	}
	self, err := os.Executable()
	require.NoError(t, err)
	program := filepath.Join(t.TempDir(), pluginName)
	require.NoError(t, os.Symlink(self, program))
	terminal := uiTerminal{t, filepath.Join(t.TempDir(), "s")}
	t.Setenv("TMPDIR", t.TempDir())
	terminal.tmux("new-session", "-d", "-x", "160", "-y", "45", "'"+program+"' ui "+args+"; echo exit $?; read line")
	t.Cleanup(func() { terminal.tmux("kill-server") })
	return terminal
}

func (u uiTerminal) tmux(args ...string) string {
	args = append([]string{"-u", "-f", os.DevNull, "-S", u.socket}, args...)
	output, err := exec.CommandContext(context.WithoutCancel(u.t.Context()), "tmux", args...).CombinedOutput()
	if err != nil { // not require: press calls this from another goroutine
		u.t.Errorf("tmux: %v: %s", err, output)
	}
	return string(output)
}

// press sends keys, and waits for the screen to match.
func (u uiTerminal) press(pattern string, keys ...string) (screen string) {
	u.t.Helper()
	u.tmux(append([]string{"send-keys"}, keys...)...)
	require.EventuallyWithT(u.t, func(c *assert.CollectT) {
		screen = u.tmux("capture-pane", "-pJ")
		assert.Regexp(c, pattern, screen)
	}, clusterPatience/2, 50*time.Millisecond)
	return screen
}

func TestUINeedsATerminal(t *testing.T) {
	got := run(t, "ui", "--demo")
	assert.Equal(t, 1, got.code)
	assert.Contains(t, got.stderr, "ui needs a terminal")
}

func TestUIOnASnapshotSimulatesAndSavesNowhere(t *testing.T) {
	ui := startUI(t, "--snapshot ../fixtures/snapshots/format-1.json")
	ui.press(`(?s)snapshot \S+format-1.json of 2026-12-01.*EC2NodeClass/web.*us-west-2a +subnet-1`)
	ui.press("kind: NodeConfig", "Enter", "6")
	ui.press("(?s)What if.*No change yet", "e")
	ui.press("spec.context: x +# replaces nodes", "End", "Enter", "context: x")
	ui.press("write to: web-edited.yaml", "C-s")
	ui.press("(?s)Your text is kept in.*exit 0", "C-c")
}

func TestUIFollowsAState(t *testing.T) {
	path := writeFile(t, "state.yaml", uiClass)
	ui := startUI(t, "--state "+path)
	ui.press("(?s)EC2NodeClass/lantern.*Not checked")
	require.NoError(t, os.WriteFile(path, []byte(uiClass+"---\n"+strings.Replace(uiClass, "lantern", "beacon", 1)), 0o600))
	ui.press(`(?s)NodeClasses 2.*beacon.*› \? lantern`)
	ui.press("exit 0", "q")
}

func TestClusterUIBrowsesEditsAndSaves(t *testing.T) {
	server := useCluster(t)
	t.Setenv("KUBE_EDITOR", "sed -i.old s/al2023@latest/bottlerocket@latest/")
	ui := startUI(t, "ec2nodeclass")
	ui.press("The state has no EC2NodeClass")
	server.Create(t, uiClass)
	ui.press("(?s)EC2NodeClass/lantern.*moving-image")
	ui.press("No change yet", "e") // it opens on the alias, which has that warning
	ui.press("spec.tags.team: search", "Up", "Up", "End", "Enter", "tags: {team: search}")
	ui.press("spec.amiSelectorTerms.*bottlerocket", "C-g")
	ui.press("Save this to", "C-s")
	mustKubectl(t, "label", "ec2nodeclass", "lantern", "owner=others")
	ui.press("(?s)changed after it was planned.*Save this to", "y")
	ui.press("Saved ec2nodeclass/lantern", "y")
	assert.Equal(t, "search others bottlerocket@latest",
		mustKubectl(t, "get", "ec2nodeclass", "lantern", "-o", "jsonpath={.spec.tags.team} {.metadata.labels.owner} {.spec.amiSelectorTerms[0].alias}"))
	ui.press("team: search", "y")
	ui.press("exit 0", "q", "q")
	assert.Equal(t, "0 1 0\n", ui.tmux("display-message", "-p", "#{alternate_on} #{cursor_flag} #{mouse_any_flag}"))
}

func TestClusterUISaysWhatIsForbidden(t *testing.T) {
	useCluster(t)
	startUI(t, "--as nobody").press("You may not list ec2nodeclasses")
}

func TestUIFollowsFiles(t *testing.T) {
	path := writeFile(t, "class.yaml", uiClass)
	ui := startUI(t, "-f "+path)
	ui.press("EC2NodeClass/lantern")
	require.NoError(t, os.WriteFile(path, []byte("a: ["), 0o600))
	ui.press("(?s)Showing earlier results.*EC2NodeClass/lantern")
	require.NoError(t, os.WriteFile(path, []byte(uiClass+"  colour: red\n"), 0o600))
	ui.press("lantern rejected")
	ui.press("Save this to", "e", "C-k", "C-k", "  tags: {a: b}", "C-s") // it opens on the field that is refused
	ui.press("Saved", "y")
	assert.Equal(t, uiClass+"  tags: {a: b}", fileText(t, path))

	screen := ui.press("exit 0", "e", "# unsaved", "C-c")
	assert.Contains(t, fileText(t, regexp.MustCompile(`kept in (\S+)`).FindStringSubmatch(screen)[1]), "# unsaved")
}

func TestClusterUINeedsNoClaimsAndOutlivesItsConnection(t *testing.T) {
	server := useCluster(t)
	server.Create(t, uiClass)
	var down atomic.Bool
	proxy, flags := clusterProxy(t, server, func(w http.ResponseWriter, r *http.Request) bool {
		if strings.HasSuffix(r.URL.Path, "/nodeclaims") {
			<-r.Context().Done()
			return true
		} else if down.Load() {
			w.WriteHeader(http.StatusBadGateway)
			return true
		}
		return false
	})
	ui := startUI(t, strings.Join(flags, " "))
	ui.press("(?s)EC2NodeClass/lantern.*Findings wait for the related objects")
	down.Store(true)
	proxy.CloseClientConnections()
	ui.press("(?s)No connection.*EC2NodeClass/lantern")
	server.Create(t, strings.Replace(uiClass, "lantern", "beacon", 1))
	down.Store(false)
	ui.press(`\A[^\n]*\n\[NodeClasses 2(?s:.*)beacon(?s:.*)› \? lantern`)
	ui.press("exit 0", "q")
}

func TestUIShowsWhatAFileDoesAndOffersToReloadIt(t *testing.T) {
	tagged := uiClass + "  tags: {team: search}\n"
	path := writeFile(t, "class.yaml", tagged)
	ui := startUI(t, "-f "+path+" --state "+writeFile(t, "state.yaml", uiClass))
	ui.press("EC2NodeClass/lantern")
	ui.press(`(?s)No change yet.*spec.tags.team: search`, "e")
	ui.press("# mine", "# mine")
	require.NoError(t, os.WriteFile(path, []byte(tagged+"  context: theirs\n"), 0o600))
	ui.press("The file has changed on disk")
	assert.NotContains(t, ui.press("(?s)context: theirs.*Reloaded", "C-r"), "# mine")
	ui.press("# mine", "C-z")
}

func TestClusterUISaysWhenTheServerHangs(t *testing.T) {
	server := useCluster(t)
	server.Create(t, uiClass)
	var hangs atomic.Bool
	_, flags := clusterProxy(t, server, func(_ http.ResponseWriter, r *http.Request) bool {
		if !hangs.Load() {
			return false
		}
		<-r.Context().Done()
		return true
	})
	ui := startUI(t, strings.Join(flags, " "))
	ui.press("EC2NodeClass/lantern")
	hangs.Store(true)
	ui.press("(?s)has not answered for.*lantern")
	hangs.Store(false)
	ui.press(`\A[^\n]*\n\[NodeClasses 1`)
	ui.press("exit 0", "q")
}

func TestClusterUISwitchesItsContext(t *testing.T) {
	server := useCluster(t)
	server.Create(t, uiClass)
	t.Setenv("KUBECONFIG", writeFile(t, "kubeconfig", fileText(t, os.Getenv("KUBECONFIG"))))
	own := strings.TrimSpace(mustKubectl(t, "config", "current-context"))
	mustKubectl(t, "config", "set-cluster", "gone", "--server", "https://127.0.0.1:1")
	mustKubectl(t, "config", "set-context", "elsewhere", "--cluster", "gone")
	ui := startUI(t, "")
	ui.press("EC2NodeClass/lantern")
	assert.NotContains(t, ui.press("(?s)context elsewhere.*No connection", ":ctx els", "Enter"), "lantern")
	ui.press("EC2NodeClass/lantern", ":ctx "+own, "Enter")
	ui.press("No node that was read is being replaced", "R")
	ui.press("exit 0", ":q", "Enter")
}
