package edit

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/kubectl-nodeclass/kubectl-nodeclass/plugin/internal/cluster"
	"github.com/kubectl-nodeclass/kubectl-nodeclass/sim/manifest"
)

// secondLook bounds the read that follows a save of unknown outcome. It is made after Ctrl-C too.
const secondLook = 5 * time.Second

// store sends a patch. expected is what the server's dry run made of it.
func (o *Object) store(ctx context.Context, stored *manifest.Object, patch []byte, expected *manifest.Object) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	_, err := o.server.Patch(ctx, stored, patch, false)
	// A request that is sent again, by a proxy or by client-go, conflicts with its own first try.
	if !errors.Is(err, cluster.ErrNoReply) && !apierrors.IsConflict(err) {
		return err
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), secondLook)
	defer cancel()
	now, lookErr := o.server.Reread(ctx, stored)
	switch {
	case lookErr == nil && hasEdit(now, stored, expected):
		return nil
	case apierrors.IsConflict(err):
		return ErrConflict
	case lookErr != nil:
		return fmt.Errorf("%w\nthe edit may have been saved: reading %s again failed too, so look at it before you retry", err, o.Name())
	}
	return fmt.Errorf("%w\n%s does not show the edit now, but it may still be saved, so look at it before you retry", err, o.Name())
}

// hasEdit reports whether an object holds all that an edit changed from stored to expected.
func hasEdit(now, stored, expected *manifest.Object) bool {
	edit, err := difference(editable(stored).Object, editable(expected).Object)
	if err != nil || now.GetUID() != stored.GetUID() {
		return false
	}
	again, err := merged(editable(now).Object, edit)
	return err == nil && reflect.DeepEqual(again, editable(now).Object)
}
