// Package remotewrite decodes Remote Write 2.0 with golang/snappy and vtprotobuf's generated code,
// which `make` puts beside this file in its copy.
package remotewrite

import (
	"fmt"
	"os"
	"testing"

	"github.com/golang/snappy"
)

func decode(body []byte) (*Request, error) {
	raw, err := snappy.Decode(nil, body)
	if err != nil {
		return nil, err
	}
	request := new(Request)
	return request, request.UnmarshalVT(raw)
}

func BenchmarkDecodeRemoteWrite2(b *testing.B) {
	for _, samples := range []int{200, 2000} {
		b.Run(fmt.Sprintf("samples=%d/lang=go/impl=vtprotobuf", samples), func(b *testing.B) {
			body, err := os.ReadFile(fmt.Sprintf("%s/rw2_%d.snappy", os.Getenv("CPERF_FIXTURES"), samples))
			if err != nil {
				b.Fatalf("%v; set CPERF_FIXTURES to a directory of fixtures", err)
			}
			b.SetBytes(int64(len(body)))
			b.ReportAllocs()
			for b.Loop() {
				if request, err := decode(body); err != nil || len(request.GetTimeseries()) != samples {
					b.Fatalf("decoded %d series: %v", len(request.GetTimeseries()), err)
				}
			}
		})
	}
}
