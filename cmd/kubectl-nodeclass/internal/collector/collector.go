// Package collector holds off garbage collection while the linked controllers initialize, which takes a tenth off the start.
// It imports so little that Go initializes it before most of them.
package collector

import "runtime/debug"

var percent = debug.SetGCPercent(-1)

// Resume restores the pace that the program started with.
func Resume() { debug.SetGCPercent(percent) }
