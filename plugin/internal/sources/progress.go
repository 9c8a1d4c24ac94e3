package sources

import (
	"fmt"
	"os"
	"sync"
	"time"

	"golang.org/x/term"
)

// maxDots keeps the line from wrapping, since only one line can be erased.
const maxDots = 40

// ShowProgress says on a terminal what is being done, once that has taken a second, until stop is called.
// It adds a dot each second and redraws nothing, so a credential plugin's prompt stays readable.
func (f *Flags) ShowProgress(doing string) (stop func()) {
	c := f.connection
	if file, ok := c.warnings.(*os.File); !ok || !term.IsTerminal(int(file.Fd())) {
		return func() {}
	}
	stopped, ticker := make(chan struct{}), time.NewTicker(time.Second)
	var drawing sync.WaitGroup
	drawing.Go(func() {
		for {
			select {
			case <-stopped:
				return
			case <-ticker.C:
				c.addDot(doing)
			}
		}
	})
	return sync.OnceFunc(func() {
		ticker.Stop()
		close(stopped)
		drawing.Wait()
		c.mu.Lock()
		defer c.mu.Unlock()
		c.eraseProgress()
	})
}

func (c *connection) addDot(doing string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.dots == maxDots {
		c.eraseProgress()
	}
	if c.dots++; c.dots == 1 {
		fmt.Fprint(c.warnings, doing)
	}
	fmt.Fprint(c.warnings, ".")
}

// eraseProgress is called with the lock held.
func (c *connection) eraseProgress() {
	if c.dots > 0 {
		fmt.Fprint(c.warnings, "\r\x1b[K")
	}
	c.dots = 0
}
