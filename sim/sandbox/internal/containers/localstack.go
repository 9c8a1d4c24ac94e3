package containers

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"regexp"
	"strconv"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"
)

// DefaultLocalStackImage is the last release that starts without a token. Podman resolves no short name.
const DefaultLocalStackImage = "docker.io/localstack/localstack:4.14.0"

const (
	tokenVariable  = "LOCALSTACK_AUTH_TOKEN"
	localStackPort = "4566"
	exitNoLicense  = "55"
	startPatience  = 3 * time.Minute
)

var busyPort = regexp.MustCompile(`(?i)port is already allocated|address already in use|ports are not available`)

func (p Pair) runLocalStack(ctx context.Context) error {
	say := func(step string) { p.Progress("LocalStack", step) }
	if err := p.Runtime.pull(ctx, p.LocalStackImage, "--localstack-image", say); err != nil {
		return err
	}
	say("starting")
	port := ""
	if p.Port != 0 {
		port = strconv.Itoa(p.Port)
	}
	args := []string{"run", "--detach", "--name", p.localStackName(), "--label", p.localStackLabel(), "--publish", "127.0.0.1:" + port + ":" + localStackPort}
	if os.Getenv(tokenVariable) != "" {
		args = append(args, "--env", tokenVariable) // by name, so that no list of processes shows it
	}
	// Were the client killed, the engine could still make the container, after the clean-up has looked for it.
	finishing, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Minute)
	defer cancel()
	_, err := p.Runtime.run(finishing, append(args, p.LocalStackImage)...)
	switch {
	case err == nil || ctx.Err() != nil:
		return ctx.Err()
	case p.Port != 0 && busyPort.MatchString(err.Error()):
		return fmt.Errorf("the port %d of 127.0.0.1 is busy; give another with --port, or leave --port out to get a free one", p.Port)
	default:
		return fmt.Errorf("starting LocalStack: %w", err)
	}
}

func (p Pair) awaitLocalStack(ctx context.Context) (endpoint string, err error) {
	var silence error
	err = wait.PollUntilContextTimeout(ctx, 500*time.Millisecond, startPatience, true, func(ctx context.Context) (bool, error) {
		if err := p.checkRunning(ctx); err != nil {
			return false, err
		}
		if endpoint, silence = p.endpoint(ctx); silence == nil {
			silence = p.Healthy(ctx, endpoint)
		}
		return silence == nil, nil
	})
	if errors.Is(err, context.DeadlineExceeded) {
		err = fmt.Errorf("LocalStack did not answer within %s; the engine must run on this machine\n%w\n%s", startPatience, silence, p.logs(ctx))
	}
	if err = cmp.Or(ctx.Err(), err); err != nil {
		return "", err
	}
	p.Progress("LocalStack", "ready at "+endpoint)
	return endpoint, nil
}

func (p Pair) endpoint(ctx context.Context) (string, error) {
	published, err := p.Runtime.run(ctx, "port", p.localStackName(), localStackPort+"/tcp")
	if err != nil {
		return "", err
	}
	first, _, _ := strings.Cut(published, "\n")
	_, port, err := net.SplitHostPort(strings.TrimSpace(first))
	return "http://127.0.0.1:" + port, err
}

func (p Pair) checkRunning(ctx context.Context) error {
	state, err := p.Runtime.run(ctx, "inspect", "--format", "{{.State.Status}} {{.State.ExitCode}}", p.localStackName())
	status, code, _ := strings.Cut(state, " ")
	switch {
	case err != nil:
		return fmt.Errorf("looking at LocalStack's container: %w", err)
	case status != "exited" && status != "dead":
		return nil
	case code != exitNoLicense:
		return fmt.Errorf("LocalStack exited with code %s; its log ends:\n%s", code, p.logs(ctx))
	case os.Getenv(tokenVariable) == "":
		return fmt.Errorf("LocalStack exited with code 55: %s needs a token; set %s, or use %s, which needs none", p.LocalStackImage, tokenVariable, DefaultLocalStackImage)
	default:
		return fmt.Errorf("LocalStack exited with code 55: it did not accept %s; correct it, or unset it and use %s, which needs none", tokenVariable, DefaultLocalStackImage)
	}
}

func (p Pair) logs(ctx context.Context) string {
	output, _ := p.Runtime.command(ctx, "logs", "--tail", strconv.Itoa(shownLines), p.localStackName()).CombinedOutput() // what it printed says enough
	if token := os.Getenv(tokenVariable); token != "" {
		return strings.ReplaceAll(lastLines(output), token, "(the token)")
	}
	return lastLines(output)
}
