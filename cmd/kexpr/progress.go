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

// inBands calls do for one band of rows after another. It shows the progress if
// standard error is a terminal, unless quiet says that the rows go there too.
func (s *session) inBands(title string, top, bottom, height int, quiet bool, do func(lo, hi int) error) error {
	var bar *progressbar.ProgressBar
	if !quiet && isTerminal(s.stderr) {
		bar = newBar(s.stderr, title, bottom-top)
		defer bar.Clear() // so that a message can follow
	}
	start := time.Now()
	for lo := top; lo < bottom; lo += height {
		hi := min(lo+height, bottom)
		if err := do(lo, hi); err != nil {
			return err
		}
		if bar != nil && time.Since(start) > patience {
			_ = bar.Set(hi - top) // a bar that cannot be drawn stops no work
		}
	}
	return nil
}

func newBar(w io.Writer, title string, total int) *progressbar.ProgressBar {
	bar := progressbar.NewOptions(total,
		progressbar.OptionSetWriter(w),
		progressbar.OptionSetDescription(title),
		progressbar.OptionThrottle(100*time.Millisecond),
		progressbar.OptionShowCount(),
		progressbar.OptionSetPredictTime(true),
		progressbar.OptionFullWidth(),
		progressbar.OptionClearOnFinish(),
	)
	bar.StartWithoutRender()
	return bar
}

func isTerminal(w io.Writer) bool {
	file, ok := w.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}
