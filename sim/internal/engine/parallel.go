package engine

import (
	"context"
	"fmt"
	"runtime"

	"golang.org/x/sync/errgroup"
)

// Each works through items on every core. It returns the error of the first item, in their order, that has one.
// A panic becomes an error, since one that got out would exit with the code for "not ready".
func Each[T any](ctx context.Context, items []T, work func(item T) error) error {
	errs := make([]error, len(items))
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, item := range items {
		if ctx.Err() != nil {
			break
		}
		group.Go(func() error {
			if crash := Recover(func() { errs[i] = work(item) }); crash != nil {
				errs[i] = fmt.Errorf("internal error, please report it: %w", crash)
			}
			return nil
		})
	}
	_ = group.Wait() // the errors are in errs
	for _, err := range append([]error{ctx.Err()}, errs...) {
		if err != nil {
			return err
		}
	}
	return nil
}

// Recover runs code that may panic, as upstream's does on some accepted objects, and returns the panic.
func Recover(run func()) (crash error) {
	defer func() {
		if value := recover(); value != nil {
			crash = fmt.Errorf("%v", value)
		}
	}()
	run()
	return nil
}
