// The costs of Go's harness.
package overhead

import "testing"

func BenchmarkEmpty(b *testing.B) {
	for b.Loop() {
	}
}

func BenchmarkPause(b *testing.B) {
	for b.Loop() {
		b.StopTimer()
		b.StartTimer()
	}
}
