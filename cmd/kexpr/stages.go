package main

import (
	"sync"
	"sync/atomic"
	"time"

	"github.com/schollz/progressbar/v3"
)

// showStages draws a bar for the stage that was reported last, if standard error is
// a terminal and the work outlasts patience. Stop clears it, so that a message can follow.
func (s *session) showStages() (report func(stage string, done float64), stop func()) {
	if !isTerminal(s.stderr) {
		return nil, func() {}
	}
	type state struct {
		stage   string
		percent int
	}
	var latest atomic.Pointer[state]
	var drawing sync.WaitGroup
	stopped := make(chan struct{})
	drawing.Go(func() {
		var bar *progressbar.ProgressBar
		var shown string
		for wait := patience; ; wait = patience / 2 {
			select {
			case <-stopped:
				if bar != nil {
					_ = bar.Clear() // a bar that cannot be drawn stops no work
				}
				return
			case <-time.After(wait):
			}
			if now := latest.Load(); now != nil {
				if now.stage != shown {
					bar, shown = newBar(s.stderr, now.stage, 100), now.stage
				}
				_ = bar.Set(now.percent)
			}
		}
	})
	report = func(stage string, done float64) { latest.Store(&state{stage, min(int(100*done), 99)}) }
	return report, func() {
		close(stopped)
		drawing.Wait()
	}
}
