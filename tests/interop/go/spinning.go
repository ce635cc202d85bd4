// Ends only if the collector can preempt a loop that calls nothing.
package main

import (
	"runtime"
	"sync/atomic"
)

func main() {
	var started, stop atomic.Bool
	go func() {
		for started.Store(true); !stop.Load(); {
		}
	}()
	for !started.Load() {
		runtime.Gosched()
	}
	runtime.GC()
	stop.Store(true)
}
