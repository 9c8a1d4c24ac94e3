package startup

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// Go lets the heap double between collections. That collects a small heap needlessly often, and costs a large one gigabytes.
const (
	headroom     = 200 << 20
	leastPercent = 75
	mostPercent  = 300
)

func init() {
	if os.Getenv("GOGC") == "" {
		pace()
	}
}

// pace sets how far the heap may grow, and runs again after each collection.
func pace() {
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	percent := 100 * headroom / max(1, live[0].Value.Uint64())
	debug.SetGCPercent(int(min(max(percent, leastPercent), mostPercent)))
	runtime.AddCleanup(new(*int), func(struct{}) { pace() }, struct{}{})
}
