// Fills maps on four goroutines, so that the collector has to preempt them.
package main

import (
	"fmt"
	"sync"
)

func main() {
	var group sync.WaitGroup
	for range 4 {
		group.Add(1)
		go func() {
			defer group.Done()
			names := map[int]string{}
			for i := range 100000 {
				names[i] = fmt.Sprint(i)
			}
		}()
	}
	group.Wait()
}
