package memory

import (
	"fmt"
	"math"
	"os"
	"syscall"
)

// arenas is what the runtime maps beyond what it is asked for, 64 MB at a time.
const arenas = 128 << 20

// ulimits returns what is left of the address space and of the data segment.
// Both count what is mapped, which for a Go program is far more than it uses.
func ulimits() (limits []limit) {
	for _, kind := range []struct {
		resource, field int // of /proc/self/statm
		where           string
	}{{syscall.RLIMIT_AS, 0, "under ulimit -v"}, {syscall.RLIMIT_DATA, 5, "under ulimit -d"}} {
		var allowed syscall.Rlimit
		if syscall.Getrlimit(kind.resource, &allowed) != nil || allowed.Cur > math.MaxInt64 {
			continue
		}
		var pages [6]float64
		text, _ := os.ReadFile("/proc/self/statm") // without it, nothing counts as mapped
		_, _ = fmt.Sscan(string(text), &pages[0], &pages[1], &pages[2], &pages[3], &pages[4], &pages[5])
		limits = append(limits, limit{float64(allowed.Cur) - pages[kind.field]*float64(os.Getpagesize()) - arenas, kind.where})
	}
	return limits
}
