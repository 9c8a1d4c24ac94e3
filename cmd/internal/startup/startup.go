// Package startup sets the process up before the linked libraries initialize. Go takes packages in the order of their paths,
// so this one comes before those of k8s.io.
package startup

import "k8s.io/kubectl/pkg/util/i18n"

// None of kubectl's own messages is ever shown, and unpacking their translations would take a third of the start.
func init() {
	_ = i18n.SetLoadTranslationsFunc(func() error { return nil }) // it fails only if they are loaded already
}
