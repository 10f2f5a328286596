package main

import (
	"io"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"
)

// patience is how long work may last before it gets a bar.
const patience = 500 * time.Millisecond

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
					bar, shown = newBar(s.stderr, now.stage), now.stage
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

// inBands calls do for one band of rows after another, and shows the progress
// unless quiet says that the rows go to the terminal too.
func (s *session) inBands(title string, top, bottom, height int, quiet bool, do func(lo, hi int) error) error {
	report, stop := s.showStages()
	defer stop()
	for lo := top; lo < bottom; lo += height {
		if report != nil && !quiet {
			report(title, float64(lo-top)/float64(bottom-top))
		}
		if err := do(lo, min(lo+height, bottom)); err != nil {
			return err
		}
	}
	return nil
}

func newBar(w io.Writer, title string) *progressbar.ProgressBar {
	bar := progressbar.NewOptions(100,
		progressbar.OptionSetWriter(w),
		progressbar.OptionSetDescription(title),
		progressbar.OptionSetPredictTime(true),
		progressbar.OptionFullWidth(),
	)
	bar.StartWithoutRender()
	return bar
}

func isTerminal(w io.Writer) bool {
	file, ok := w.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}
