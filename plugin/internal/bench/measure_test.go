//go:build linux

package bench_test

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"time"

	"github.com/creack/pty"
	"github.com/stretchr/testify/require"
)

const (
	rounds = 5
	// A pair that takes longer than slow seconds gets only three rounds.
	slow     = 15
	patience = 3 * time.Minute
)

type job struct {
	program   string
	args, env []string
	// shows is what a terminal program has to draw for the job to count as done.
	shows string
}

func (j job) until(shows string) job {
	j.shows = shows
	return j
}

type cost struct{ seconds, mebibytes float64 }

func (c cost) String() string { return fmt.Sprintf("%.2f s, %.0f MiB", c.seconds, c.mebibytes) }

// measure runs two jobs in turns, and returns their medians. A first round, which fills the caches, does not count.
func (b bench) measure(first, second job) (cost, cost) {
	var costs [2][]cost
	count := rounds
	if b.run(first).seconds+b.run(second).seconds > slow {
		count = 3
	}
	for range count {
		costs[0] = append(costs[0], b.run(first))
		costs[1] = append(costs[1], b.run(second))
	}
	return median(costs[0]), median(costs[1])
}

func median(costs []cost) cost {
	var seconds, mebibytes []float64
	for _, c := range costs {
		seconds, mebibytes = append(seconds, c.seconds), append(mebibytes, c.mebibytes)
	}
	slices.Sort(seconds)
	slices.Sort(mebibytes)
	return cost{seconds[len(costs)/2], mebibytes[len(costs)/2]}
}

// run does not ask the kernel for a child's peak memory, since that includes the peak of the process that started it.
func (b bench) run(j job) cost {
	ctx, cancel := context.WithTimeout(b.Context(), patience)
	defer cancel()
	start := time.Now()
	if j.shows == "" {
		command := exec.CommandContext(ctx, "time", append([]string{"--format=VmHWM: %M", j.program}, j.args...)...)
		var stderr bytes.Buffer
		command.Env, command.Stderr = j.env, &stderr
		require.NoError(b, command.Run(), "%s: %s", command, &stderr)
		return cost{time.Since(start).Seconds(), b.peakIn(stderr.Bytes())}
	}
	command := exec.CommandContext(ctx, j.program, j.args...)
	command.Env = j.env
	b.awaitOnTerminal(command, j.shows)
	seconds := time.Since(start).Seconds()
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", command.Process.Pid))
	require.NoError(b, err)
	cancel()
	_ = command.Wait() // it was killed
	return cost{seconds, b.peakIn(status)}
}

func (b bench) awaitOnTerminal(command *exec.Cmd, shows string) {
	terminal, err := pty.StartWithSize(command, &pty.Winsize{Rows: 45, Cols: 160})
	require.NoError(b, err)
	b.Cleanup(func() { _ = terminal.Close() })
	var screen []byte
	for chunk := make([]byte, 1<<16); !bytes.Contains(screen, []byte(shows)); {
		n, err := terminal.Read(chunk)
		require.NoError(b, err, "%s drew: %q", command, screen)
		screen = append(screen, chunk[:n]...)
	}
}

var peakKibibytes = regexp.MustCompile(`VmHWM:\s+(\d+)`)

func (b bench) peakIn(text []byte) (mebibytes float64) {
	found := peakKibibytes.FindSubmatch(text)
	require.NotNil(b, found, "no peak memory in %q", text)
	peak, err := strconv.ParseFloat(string(found[1]), 64)
	require.NoError(b, err)
	return peak / 1024
}
