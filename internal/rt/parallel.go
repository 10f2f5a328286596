package rt

import (
	"sync"
	"sync/atomic"
)

// Parallel calls do for each task from 0 to tasks, starting them in order, on
// at most the given number of goroutines. The caller's is one of them. A panic
// in any of them is raised on the caller's, once all have stopped.
func Parallel(tasks, threads int, do func(task int)) {
	if threads = min(threads, tasks); threads <= 1 {
		for task := range tasks {
			do(task)
		}
		return
	}
	var next atomic.Int64
	var done sync.WaitGroup
	var failure atomic.Pointer[any]
	work := func() {
		defer func() {
			if cause := recover(); cause != nil {
				failure.CompareAndSwap(nil, &cause)
				next.Store(int64(tasks))
			}
			done.Done()
		}()
		for task := next.Add(1) - 1; task < int64(tasks); task = next.Add(1) - 1 {
			do(int(task))
		}
	}
	done.Add(threads)
	for range threads - 1 {
		go work()
	}
	work()
	done.Wait()
	if cause := failure.Load(); cause != nil {
		panic(*cause)
	}
}
