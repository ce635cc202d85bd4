package varints

import (
	"fmt"
	"os"
	"testing"
)

func BenchmarkDecodeVarints(b *testing.B) {
	for _, samples := range []int{2000, 200000} {
		b.Run(fmt.Sprintf("samples=%d/lang=go/impl=loop", samples), func(b *testing.B) {
			in, err := os.ReadFile(fmt.Sprintf("%s/varints_%d.bin", os.Getenv("CPERF_FIXTURES"), samples))
			if err != nil {
				b.Fatalf("%v; set CPERF_FIXTURES to a directory of fixtures", err)
			}
			out := make([]uint64, samples)
			b.SetBytes(int64(len(in)))
			b.ReportAllocs()
			for b.Loop() {
				if count, err := Decode(in, out); err != nil || count != samples {
					b.Fatalf("decoded %d values: %v", count, err)
				}
			}
		})
	}
}
