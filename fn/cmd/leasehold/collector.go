package main

import (
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// paceCollector lets garbage reach 64 MiB plus half of the live heap, and does so again after each collection.
// Validation makes much short-lived garbage. With a fixed percentage, either a small tree is collected too often or a
// large one takes several times its memory. With a limit, a fleet that outgrows it is collected without pause.
func paceCollector() {
	const allowance, leastPercent, mostPercent = 64 << 20, 50, 400
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	debug.SetGCPercent(int(min(leastPercent+100*allowance/max(live[0].Value.Uint64(), 1), mostPercent))) //nolint:gosec // It is at most mostPercent.
	// Nothing refers to this object, so the next collection frees it.
	runtime.AddCleanup(new(*byte), func(struct{}) { paceCollector() }, struct{}{})
}
