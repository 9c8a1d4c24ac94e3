package sandbox

import (
	"context"
	"fmt"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/sandbox/internal/store"
)

// Down removes what Up made, and nothing else. It returns words for the user that say what that was.
// A sandbox that does not exist is no error.
func Down(ctx context.Context, name string) (string, error) {
	unlock, err := store.Lock(name)
	if err != nil {
		return "", err
	}
	defer unlock()
	s, found, err := find(name)
	if err != nil {
		return "", err
	} else if !found {
		return fmt.Sprintf("There is no sandbox %q, so nothing was removed.", name), nil
	}
	return s.remove(ctx)
}

// remove keeps the record if something stays that a second try could remove.
func (s *Sandbox) remove(ctx context.Context) (string, error) {
	if s.record.Runtime != "" {
		if err := s.pair(Options{}).Remove(ctx); err != nil {
			return "", err
		}
		return fmt.Sprintf("Removed the sandbox %q, with its kind cluster and LocalStack.", s.name), s.folder.Remove()
	}
	server, err := s.server()
	if err != nil {
		return s.forget(ctx, err)
	}
	cluster, err := server.Marked(ctx, s.record.ID)
	if err != nil {
		return s.forget(ctx, err)
	}
	if err := cluster.Release(ctx); err != nil {
		return "", err
	}
	return fmt.Sprintf("Detached the sandbox %q: its mark and the CRDs that it installed are gone, with their objects.\n"+
		"Both servers still run, and keep all else that was loaded.", s.name), s.folder.Remove()
}

func (s *Sandbox) forget(ctx context.Context, why error) (string, error) {
	if err := ctx.Err(); err != nil {
		return "", err
	}
	return fmt.Sprintf("Forgot the sandbox %q, and removed nothing from its cluster: %v.", s.name, why), s.folder.Remove()
}
