package printer

import (
	"fmt"
	"io"

	"k8s.io/cli-runtime/pkg/printers"
)

// Color is the value of --color. The zero value is Auto.
type Color string

// The choices.
const (
	Auto   Color = "auto"
	Always Color = "always"
	Never  Color = "never"
)

func (c *Color) String() string { return string(*c) }

// Type names the value in help.
func (*Color) Type() string { return "when" }

// Set takes a choice.
func (c *Color) Set(choice string) error {
	*c = Color(choice)
	if *c != Auto && *c != Always && *c != Never {
		return fmt.Errorf("the choices are %s, %s and %s", Auto, Always, Never)
	}
	return nil
}

// On reports whether what goes to a writer is coloured.
func (c Color) On(w io.Writer) bool {
	return c == Always || c != Never && printers.AllowsColorOutput(w)
}
