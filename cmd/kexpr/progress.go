package main

import (
	"io"
	"os"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"
)

// patience is how long work may last before it gets a bar.
const patience = 500 * time.Millisecond

// A progress shows how far long work has come. It stays silent unless standard
// error is a terminal. It is not safe for concurrent use.
type progress struct {
	bar   *progressbar.ProgressBar // nil when silent
	start time.Time
	held  int64 // done, and not shown yet
}

// progress starts the display for so many units of work.
func (s *session) progress(title string, total int64) *progress {
	if !isTerminal(s.stderr) {
		return &progress{}
	}
	bar := progressbar.NewOptions64(total,
		progressbar.OptionSetWriter(s.stderr),
		progressbar.OptionSetDescription(title),
		progressbar.OptionThrottle(100*time.Millisecond),
		progressbar.OptionShowCount(),
		progressbar.OptionSetPredictTime(true),
		progressbar.OptionFullWidth(),
		progressbar.OptionClearOnFinish(),
	)
	bar.StartWithoutRender()
	return &progress{bar: bar, start: time.Now()}
}

func isTerminal(w io.Writer) bool {
	file, ok := w.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

// add counts n more units as done.
func (p *progress) add(n int) {
	if p.held += int64(n); p.bar != nil && time.Since(p.start) > patience {
		_ = p.bar.Add64(p.held) // a bar that cannot be drawn stops no work
		p.held = 0
	}
}

// close wipes the bar, so that a message can follow.
func (p *progress) close() {
	if p.bar != nil {
		_ = p.bar.Clear()
	}
}
