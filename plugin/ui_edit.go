package plugin

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"slices"
	"strings"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/plugin/internal/edit"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/plugin/internal/sources"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/manifest"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/report"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/tui/source"
)

// editing is what an edit of a stored object and one of a manifest have in common.
type editing interface {
	Name() string
	Text() []byte
	PreviewOn(ctx context.Context, input sim.Input, text []byte) (*edit.Plan, error)
	Save(ctx context.Context, plan *edit.Plan) error
}

// uiSession is the UI's way into the sessions that the edit command uses.
type uiSession struct {
	editing
	destination string
	// asksAWS means that a save reads facts that a preview does without.
	asksAWS bool
}

// Edit implements source.Source.
func (s *uiSource) Edit(_ context.Context, input sim.Input, object *manifest.Object) (source.Session, error) {
	if object.GetKind() == "Secret" {
		return nil, errors.New("a Secret's values are never shown, so it cannot be edited here")
	} else if slices.Contains(input.Manifests, object) {
		return s.editManifest(input, object)
	}
	session, err := s.from.EditObject(input, object)
	if err != nil || !s.from.UsesCluster(sources.State) {
		return uiSession{editing: session}, err
	}
	client, err := s.from.Cluster()
	if err != nil {
		return nil, err
	}
	return uiSession{editing: session, destination: client.Name(), asksAWS: s.from.ReadsAWS()}, nil
}

// editManifest edits the object's file. Where there is none, or it holds a Secret too, the object alone is a what-if.
func (s *uiSource) editManifest(input sim.Input, object *manifest.Object) (source.Session, error) {
	path := object.Source().File
	holdsSecret := slices.ContainsFunc(input.Manifests, func(other *manifest.Object) bool {
		return other.GetKind() == "Secret" && other.Source().File == path
	})
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || !s.from.GivesManifests() || holdsSecret {
		whatIf, err := edit.WhatIf(object)
		return uiSession{editing: whatIf}, err
	}
	file, err := s.from.EditAmongManifests(path)
	if err != nil {
		return nil, err
	}
	return uiSession{editing: file, destination: path}, nil
}

// Destination implements source.Session.
func (s uiSession) Destination() string { return s.destination }

// Preview implements source.Session.
func (s uiSession) Preview(ctx context.Context, input sim.Input, text []byte) (source.Plan, error) {
	plan, err := s.PreviewOn(ctx, input, text)
	if err != nil {
		return source.Plan{}, err
	}
	shown := uiPlan(plan)
	if s.asksAWS && plan.Report != nil && slices.ContainsFunc(plan.Report.Results, func(result report.Result) bool { return result.Verdict == report.Unknown }) {
		shown.Warnings = append(shown.Warnings, "Ctrl-S asks AWS for what is missing, and shows the plan before it saves")
	}
	return shown, nil
}

// Plan implements source.Session.
func (s uiSession) Plan(ctx context.Context, input sim.Input, text []byte) (_ source.Plan, err error) {
	var plan *edit.Plan
	if object, stored := s.editing.(*edit.Object); stored {
		plan, err = object.Plan(ctx, text)
	} else {
		plan, err = s.PreviewOn(ctx, input, text)
	}
	if err != nil {
		return source.Plan{}, err
	}
	shown := uiPlan(plan)
	shown.Save = func(ctx context.Context) error {
		err := s.Save(ctx, plan)
		if errors.Is(err, edit.ErrConflict) {
			return source.ErrConflict
		}
		return err
	}
	return shown, nil
}

func uiPlan(plan *edit.Plan) source.Plan {
	shown := source.Plan{Report: plan.Report, Unchanged: plan.Unchanged, Problems: plan.Problems, Warnings: plan.Notes, Overwrites: len(plan.Overlaps) > 0}
	if len(plan.Overlaps) > 0 {
		shown.Warnings = append(shown.Warnings, "they changed "+strings.Join(plan.Overlaps, ", ")+" too; saving puts your value over theirs")
	}
	return shown
}

// Editor implements source.Session. If the UI ends while the editor is open, the draft stays.
func (s uiSession) Editor(ctx context.Context, text []byte) (*exec.Cmd, func() ([]byte, error), error) {
	draft, err := edit.NewDraft()
	if err == nil {
		err = draft.Write(s.Name(), text, nil)
	}
	if err != nil {
		return nil, nil, err
	}
	return draft.Editor(ctx), func() ([]byte, error) {
		text, err := draft.Read()
		if err == nil && ctx.Err() == nil {
			draft.Discard()
		}
		return text, err
	}, nil
}
