// Go benchmarks whose work $TRIPS sets.
package sides

import (
	"os"
	"strconv"
	"testing"
)

var total int

func sum(thousands int) {
	for i := range 1000 * thousands {
		total += i
	}
}

func BenchmarkSum(b *testing.B) {
	trips, _ := strconv.Atoi(os.Getenv("TRIPS"))
	sum(20000)
	for b.Loop() {
		sum(trips)
	}
}

func BenchmarkPauses(b *testing.B) {
	for b.Loop() {
		b.StopTimer()
		sum(100)
		b.StartTimer()
		sum(100)
	}
}
