package containers

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"
	"unicode"

	"sigs.k8s.io/kind/pkg/apis/config/defaults"
	"sigs.k8s.io/kind/pkg/cluster"
	kindexec "sigs.k8s.io/kind/pkg/exec"
	"sigs.k8s.io/kind/pkg/log"
)

// DefaultNodeImage is the one that the linked kind was released with.
const DefaultNodeImage = "docker.io/" + defaults.Image

// windDown is how long an interrupted kind gets to notice that its node is gone.
const windDown = 10 * time.Second

func (p Pair) createCluster(ctx context.Context) error {
	say := func(step string) {
		if ctx.Err() == nil {
			p.Progress("kind", step)
		}
	}
	if err := p.Runtime.pull(ctx, p.NodeImage, "--node-image", say); err != nil {
		return err
	}
	provider := cluster.NewProvider(cluster.ProviderWithLogger(kindLogger{say: say}), p.Runtime.provider())
	done := make(chan error, 1)
	go func() {
		done <- provider.Create(p.Name, cluster.CreateWithNodeImage(p.NodeImage), cluster.CreateWithKubeconfigPath(p.Kubeconfig))
	}()
	select {
	case err := <-done:
		return cmp.Or(ctx.Err(), explainKind(err))
	case <-ctx.Done():
		p.stopKind(ctx, done)
		return ctx.Err()
	}
}

// stopKind makes kind's next step fail, since it takes no context. It tries again in case the node was not there yet.
func (p Pair) stopKind(ctx context.Context, done <-chan error) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), windDown)
	defer cancel()
	for ctx.Err() == nil {
		_ = p.Runtime.remove(ctx, p.nodeLabel()) // the caller's Remove reports what stays
		select {
		case <-done:
			return
		case <-time.After(time.Second):
		}
	}
}

func (r Runtime) provider() cluster.ProviderOption {
	switch r {
	case "docker":
		return cluster.ProviderWithDocker()
	case "podman":
		return cluster.ProviderWithPodman()
	default:
		return cluster.ProviderWithNerdctl(string(r))
	}
}

func explainKind(err error) error {
	if err == nil {
		return nil
	}
	const advice = "check that the engine has 2 GB of memory free and allows privileged containers; https://kind.sigs.k8s.io/docs/user/known-issues has more"
	if failed := kindexec.RunErrorForError(err); failed != nil && len(failed.Output) > 0 {
		step, _, _ := strings.Cut(err.Error(), `command "`) // the command line fills a screen
		return fmt.Errorf("kind could not make the cluster: %s\n%s\n%s", strings.TrimRight(step, ": "), lastLines(failed.Output), advice)
	}
	return fmt.Errorf("kind could not make the cluster: %w\n%s", err, advice)
}

// kindLogger passes on the start of each of kind's steps, and its warnings.
type kindLogger struct {
	log.NoopLogger
	say func(string)
}

func (l kindLogger) Warn(message string)              { l.say(message) }
func (l kindLogger) Warnf(format string, args ...any) { l.say(fmt.Sprintf(format, args...)) }
func (l kindLogger) Infof(format string, args ...any) { l.Info(fmt.Sprintf(format, args...)) }
func (kindLogger) Enabled() bool                      { return true }

func (l kindLogger) Info(message string) {
	step, starts := strings.CutPrefix(message, " • ")
	if step = strings.TrimRightFunc(step, func(r rune) bool { return !unicode.IsLetter(r) && r != ')' }); starts && step != "" {
		l.say(strings.ToLower(step[:1]) + step[1:])
	}
}

func (l kindLogger) V(level log.Level) log.InfoLogger {
	if level > 0 {
		return log.NoopInfoLogger{}
	}
	return l
}
