//go:build unix

package bench_test

import (
	"bytes"
	"context"
	"fmt"
	"os/exec"
	"runtime"
	"slices"
	"syscall"
	"time"

	"github.com/creack/pty"
	"github.com/stretchr/testify/require"
)

const (
	rounds   = 5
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
	for range rounds + 1 {
		costs[0], costs[1] = append(costs[0], b.run(first)), append(costs[1], b.run(second))
	}
	return median(costs[0][1:]), median(costs[1][1:])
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

func (b bench) run(j job) cost {
	ctx, cancel := context.WithTimeout(b.Context(), patience)
	defer cancel()
	command := exec.CommandContext(ctx, j.program, j.args...)
	command.Env = j.env
	start := time.Now()
	if j.shows == "" {
		var stderr bytes.Buffer
		command.Stderr = &stderr
		require.NoError(b, command.Run(), "%s: %s", command, &stderr)
		return cost{time.Since(start).Seconds(), peakMemory(command)}
	}
	b.awaitOnTerminal(command, j.shows)
	seconds := time.Since(start).Seconds()
	cancel()
	_ = command.Wait() // it was killed
	return cost{seconds, peakMemory(command)}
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

func peakMemory(command *exec.Cmd) float64 {
	peak := float64(command.ProcessState.SysUsage().(*syscall.Rusage).Maxrss)
	if runtime.GOOS == "darwin" {
		return peak / (1 << 20)
	}
	return peak / (1 << 10)
}
