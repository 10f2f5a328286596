package memory

import (
	"fmt"
	"math"
	"runtime"
	"runtime/debug"
	"sync"

	"github.com/KimMachineGun/automemlimit/memlimit"
)

// trifle is a size that is not worth asking the system about.
const trifle = 16 << 20

// A limit is how many more bytes something allows, and how messages name it.
type limit struct {
	room  float64
	where string
}

// Check fails if so many more bytes cannot be held. The message starts with what.
func Check(what string, bytes float64) error {
	if bytes <= trifle || bytes <= Room() {
		return nil
	}
	runtime.GC()
	if l := tightest(); bytes > l.room {
		return fmt.Errorf("%s needs %s of memory, but only %s is left %s", what, Size(bytes), Size(l.room), l.where)
	}
	return nil
}

// CheckMatrix is [Check] for a dense matrix of float64.
func CheckMatrix(rows, cols int) error {
	return Check(fmt.Sprintf("a matrix of %d by %d values", rows, cols), 8*float64(rows)*float64(cols))
}

// Room returns how many more bytes the process can hold, whatever other
// processes hold now. It is infinite if the system does not say.
func Room() float64 { return tightest().room }

// CollectInTime makes the garbage collector keep within the limits, unless
// GOMEMLIMIT has set one. It is for a program's main function.
func CollectInTime() {
	if room := Room(); debug.SetMemoryLimit(-1) == math.MaxInt64 && room < math.MaxInt64 {
		debug.SetMemoryLimit(int64(0.8 * room))
	}
}

// Size writes a number of bytes for a message.
func Size(bytes float64) string {
	if bytes < 1e9 {
		return fmt.Sprintf("%.0f MB", bytes/1e6)
	}
	return fmt.Sprintf("%.1f GB", bytes/1e9)
}

var installed = sync.OnceValue(func() limit {
	l := limit{math.Inf(1), "on this machine"}
	if total, err := memlimit.FromSystem(); err == nil {
		l.room = float64(total)
	}
	if allowed, err := memlimit.FromCgroup(); err == nil && float64(allowed) < l.room {
		l = limit{float64(allowed), "in this container"}
	}
	return l
})

func tightest() limit {
	var heap runtime.MemStats
	runtime.ReadMemStats(&heap)
	least := installed()
	least.room -= float64(heap.HeapInuse)
	for _, l := range ulimits() {
		if l.room += float64(heap.HeapIdle); l.room < least.room {
			least = l
		}
	}
	least.room = max(least.room, 0)
	return least
}
