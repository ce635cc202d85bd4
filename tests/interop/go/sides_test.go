// A Go side for `cperf ab`, with the names of tests/programs/sides.c.
package sides

import (
	"os"
	"strconv"
	"testing"
)

var sink []byte

func BenchmarkAllocates(b *testing.B) {
	count, _ := strconv.Atoi(os.Getenv("ALLOCATIONS"))
	if count < 0 {
		b.Fatal("cannot allocate")
	}
	if os.Getenv("SKIP") != "" {
		b.Skip("not today")
	}
	for b.Loop() {
		for range count {
			sink = make([]byte, 16)
		}
	}
}

func BenchmarkKeyed(b *testing.B) {
	for _, name := range []string{"size=(1)", "size=(10)"} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				sink = make([]byte, 8*len(name))
			}
		})
	}
}
