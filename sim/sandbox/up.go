package sandbox

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"sync"
	"time"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/internal/engine"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/sandbox/internal/containers"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/sandbox/internal/store"
)

// What a new sandbox has unless Options say otherwise.
const (
	DefaultLocalStackImage = containers.DefaultLocalStackImage
	DefaultRegion          = "us-east-1"
)

// cleanUpPatience bounds what still runs after Ctrl-C.
const cleanUpPatience = 30 * time.Second

var regionName = regexp.MustCompile(`^[a-z]+(-[a-z]+)+-\d+$`)

// Options say what sandbox to make.
type Options struct {
	// Name has at most 24 lower-case letters, digits and inner dashes. It is required.
	Name string
	// Region holds until an account is loaded, which brings its own.
	Region string

	// Attach, if set, adopts servers that already run. The images and the port must then be left out.
	Attach *Attachment
	// NodeImage defaults to the one that the linked kind was released with.
	NodeImage, LocalStackImage string
	// Port is LocalStack's on 127.0.0.1. With 0 it gets a free one.
	Port int

	// Progress, if set, hears of each step, and of the part that takes it, such as "kind". It is never run twice at once.
	Progress func(part, step string)
}

// Up makes a sandbox, or brings back the one of that name. If making it fails or is interrupted, nothing stays.
func Up(ctx context.Context, options Options) (*Sandbox, error) {
	if options.Region != "" && !regionName.MatchString(options.Region) {
		return nil, fmt.Errorf("the region %q must read like eu-west-1", options.Region)
	}
	unlock, err := store.Lock(options.Name)
	if err != nil {
		return nil, err
	}
	defer unlock()
	s, found, err := find(options.Name)
	if err != nil {
		return nil, err
	}
	options.Progress = oneAtATime(options.Progress)
	if found && s.record.Ready {
		if resumed, err := s.resume(ctx, options); err != nil || resumed {
			return s, err
		}
	}
	if found {
		options.Progress("sandbox", "clearing what is left of an earlier one")
		if _, err := s.remove(ctx); err != nil {
			return nil, err
		}
	}
	s.record = store.Record{ID: strings.ToLower(rand.Text()), Region: cmp.Or(options.Region, DefaultRegion)}
	provision := s.create
	if options.Attach != nil {
		provision = s.attach
	}
	if err = provision(ctx, options); err == nil {
		err = s.prepare(ctx, options)
	}
	if err != nil {
		return nil, errors.Join(cmp.Or(ctx.Err(), err), s.undo(ctx, options))
	}
	return s, nil
}

func oneAtATime(progress func(part, step string)) func(part, step string) {
	var mu sync.Mutex
	return func(part, step string) {
		mu.Lock()
		defer mu.Unlock()
		if progress != nil {
			progress(part, step)
		}
	}
}

func (s *Sandbox) pair(options Options) containers.Pair {
	return containers.Pair{
		Runtime: containers.Runtime(s.record.Runtime), Name: fmt.Sprintf("nodeclass-%s-%.6s", s.name, s.record.ID),
		NodeImage: s.record.NodeImage, LocalStackImage: s.record.LocalStackImage, Port: options.Port,
		Kubeconfig: s.folder.Kubeconfig(), Progress: options.Progress,
		Healthy: func(ctx context.Context, endpoint string) error {
			_, err := s.hosts().Identify(ctx, endpoint)
			return err
		},
	}
}

func (s *Sandbox) create(ctx context.Context, options Options) error {
	runtime, err := containers.Detect(ctx)
	if err != nil {
		return err
	}
	s.record.Runtime = string(runtime)
	s.record.NodeImage, s.record.LocalStackImage = cmp.Or(options.NodeImage, containers.DefaultNodeImage), cmp.Or(options.LocalStackImage, DefaultLocalStackImage)
	if err := s.save(); err != nil {
		return err
	}
	s.record.Endpoint, err = s.pair(options).Create(ctx)
	return err
}

// resume reports false if the sandbox's containers are gone. It removes nothing, even if it fails.
func (s *Sandbox) resume(ctx context.Context, options Options) (resumed bool, err error) {
	if err := s.checkSame(options); err != nil {
		return false, err
	}
	if options.Attach != nil {
		err = s.attach(ctx, options)
	} else if s.record.Runtime != "" {
		pair := s.pair(options)
		if err := pair.Runtime.Check(ctx); err != nil {
			return false, err
		}
		if s.record.Endpoint, err = pair.Resume(ctx); s.record.Endpoint == "" {
			return false, err
		}
	}
	if err == nil {
		err = s.prepare(ctx, options)
	}
	return true, err
}

// checkSame refuses options that the existing sandbox would silently ignore.
func (s *Sandbox) checkSame(options Options) error {
	differs := func(wished, has string) bool { return wished != "" && wished != has }
	short := func(image string) string { return strings.TrimPrefix(image, "docker.io/") }
	var has string
	switch record := s.record; {
	case options.Attach != nil && record.Runtime != "":
		has = "containers of its own"
	case options.Attach != nil && options.Attach.endpoint() != record.Endpoint:
		has = "the emulator at " + record.Endpoint
	case differs(short(options.NodeImage), short(record.NodeImage)), differs(short(options.LocalStackImage), short(record.LocalStackImage)):
		has = "other images"
	case options.Port != 0 && !strings.HasSuffix(record.Endpoint, fmt.Sprintf(":%d", options.Port)):
		has = "the emulator at " + record.Endpoint
	case differs(options.Region, record.Region):
		has = "the region " + record.Region
	default:
		return nil
	}
	return fmt.Errorf("the sandbox %q exists, with %s; remove it with `%s`, or give another --name", s.name, has, s.command("down"))
}

// prepare is all that follows provisioning, for a cluster of kind and an attached one alike.
func (s *Sandbox) prepare(ctx context.Context, options Options) error {
	server, err := s.server()
	if err != nil {
		return err
	}
	if s.record.Runtime != "" {
		err = server.Await(ctx)
	}
	if err == nil {
		_, err = s.hosts().Identify(ctx, s.record.Endpoint)
	}
	if err != nil {
		return err
	}
	cluster, err := server.Marked(ctx, s.record.ID)
	if err != nil && (s.record.Runtime != "" || options.Attach != nil) { // somebody else's cluster is adopted only on request
		cluster, err = server.Mark(ctx, s.name, s.record.ID)
	}
	if err != nil {
		return err
	}
	options.Progress("cluster", "installing the CRDs")
	lossy, err := cluster.Install(ctx)
	if err != nil {
		return err
	}
	if len(lossy) > 0 {
		options.Progress("cluster", fmt.Sprintf("its own CRDs of %s also serve an older version, which loses fields without Cluster API's webhooks; "+
			"apply that with simulate --sandbox -f, which converts it", engine.Listed(lossy)))
	}
	s.record.Ready = true
	return s.save()
}

func (s *Sandbox) undo(ctx context.Context, options Options) error {
	if _, recorded, _ := find(s.name); !recorded { // the record comes before all else
		return nil
	}
	options.Progress("sandbox", "cleaning up")
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), cleanUpPatience)
	defer cancel()
	if _, err := s.remove(ctx); err != nil {
		return fmt.Errorf("the clean-up failed too, so run `%s`: %w", s.command("down"), err)
	}
	return nil
}
