package main

import (
	"fmt"
	"io"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/term"
)

// patience is how long work may last before its progress is shown.
const patience = 500 * time.Millisecond

// A stage is a part of the work, and how far it has come.
type stage struct {
	name  string
	start time.Time
	done  float64
}

func (s *stage) String() string {
	line := fmt.Sprintf("%s: %d%%", s.name, min(int(100*s.done), 99))
	if s.done >= 0.01 && s.done < 1 {
		left := time.Duration(float64(time.Since(s.start)) * (1 - s.done) / s.done)
		line += fmt.Sprint(", about ", max(left.Round(time.Second), time.Second), " left")
	}
	return line
}

// showStages keeps a line about the stage that was reported last, if standard error is
// a terminal and the work outlasts patience. Stop clears it, so that a message can follow.
func (s *session) showStages() (report func(name string, done float64), stop func()) {
	if !isTerminal(s.stderr) {
		return nil, func() {}
	}
	var latest atomic.Pointer[stage]
	var drawing sync.WaitGroup
	stopped := make(chan struct{})
	drawing.Go(func() {
		for shown := ""; ; {
			select {
			case <-stopped:
				if shown != "" {
					fmt.Fprintf(s.stderr, "\r%*s\r", len(shown), "")
				}
				return
			case <-time.After(patience):
			}
			if now := latest.Load(); now != nil {
				shown = fmt.Sprintf("%-*v", len(shown), now)
				fmt.Fprint(s.stderr, "\r", shown)
			}
		}
	})
	report = func(name string, done float64) {
		now := &stage{name, time.Now(), done}
		if before := latest.Load(); before != nil && before.name == name {
			now.start = before.start
		}
		latest.Store(now)
	}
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

func isTerminal(w io.Writer) bool {
	file, ok := w.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}
