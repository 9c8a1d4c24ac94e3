package plugin_test

import (
	"errors"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"
)

// confinedArguments holds the command line that a child of the test runs with sockets forbidden.
const confinedArguments = "NODECLASS_TEST_CONFINED"

// becomeConfinedPlugin has the kernel kill this process if it asks for a socket, and then starts it afresh as the plugin,
// so that the packages' init functions are covered too.
func becomeConfinedPlugin(t *testing.T, args []string) {
	runtime.LockOSThread()
	filter := []unix.SockFilter{
		{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS}, // the system call's number
		{Code: unix.BPF_JMP | unix.BPF_JEQ | unix.BPF_K, K: unix.SYS_SOCKET, Jf: 1},
		{Code: unix.BPF_RET | unix.BPF_K, K: unix.SECCOMP_RET_KILL_PROCESS},
		{Code: unix.BPF_RET | unix.BPF_K, K: unix.SECCOMP_RET_ALLOW},
	}
	program := unix.SockFprog{Len: uint16(len(filter)), Filter: &filter[0]}
	require.NoError(t, unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0))
	_, _, errno := unix.RawSyscall(unix.SYS_PRCTL, unix.PR_SET_SECCOMP, unix.SECCOMP_MODE_FILTER, uintptr(unsafe.Pointer(&program)))
	require.Zero(t, errno)
	require.NoError(t, syscall.Exec("/proc/self/exe", append([]string{pluginName}, args...), os.Environ()))
}

func TestOfflineRunsOpenNoSocketAndReadNoConfiguration(t *testing.T) {
	if args, isChild := os.LookupEnv(confinedArguments); isChild {
		becomeConfinedPlugin(t, strings.Fields(args))
	}
	home := t.TempDir()
	watch, err := unix.InotifyInit1(unix.IN_NONBLOCK | unix.IN_CLOEXEC)
	require.NoError(t, err)
	defer unix.Close(watch)
	for _, name := range []string{".aws/config", ".aws/credentials", ".kube/config"} {
		path := filepath.Join(home, name)
		require.NoError(t, errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, nil, 0o600)))
		_, err := unix.InotifyAddWatch(watch, path, unix.IN_OPEN)
		require.NoError(t, err)
	}
	confined := func(args string) (stdout string, askedForSocket, readConfiguration bool) {
		child := exec.CommandContext(t.Context(), "/proc/self/exe", "-test.run", "^"+t.Name()+"$")
		child.Env = []string{confinedArguments + "=" + args, "HOME=" + home, "AWS_EC2_METADATA_DISABLED=true"}
		out, _ := child.Output()
		events, _ := unix.Read(watch, make([]byte, 4096))
		return string(out), child.ProcessState.Sys().(syscall.WaitStatus).Signal() == syscall.SIGSYS, events > 0
	}
	for args, want := range map[string]string{
		"simulate --demo": "AWSManagedControlPlane/", "plan --demo": "Plan: ", "render web --demo": "NodeConfig",
		"simulate -f " + demoClasses + " --account " + demoAccount: "EC2NodeClass/web",
	} {
		stdout, askedForSocket, readConfiguration := confined(args)
		assert.Contains(t, stdout, want, args)
		assert.False(t, askedForSocket, args)
		assert.False(t, readConfiguration, args)
	}

	// Both traps do spring.
	server := httptest.NewServer(http.NotFoundHandler())
	defer server.Close()
	_, askedForSocket, _ := confined("simulate -f " + server.URL)
	assert.True(t, askedForSocket)
	_, _, readConfiguration := confined("simulate -f " + filepath.Join(home, ".aws/config"))
	assert.True(t, readConfiguration)
}
