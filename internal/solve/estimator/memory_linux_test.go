package estimator

import (
	"math"
	"runtime/debug"
	"strings"
	"syscall"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/kexpr/kexpr/internal/files/columns"
	"github.com/kexpr/kexpr/internal/files/model"
	"github.com/kexpr/kexpr/internal/memory"
)

// leaveRoom lowers ulimit -d until the test ends, so that only about so many more bytes can be held.
func leaveRoom(t *testing.T, bytes float64) {
	var old syscall.Rlimit
	if err := syscall.Getrlimit(syscall.RLIMIT_DATA, &old); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = syscall.Setrlimit(syscall.RLIMIT_DATA, &old) })
	debug.FreeOSMemory()
	limit := syscall.Rlimit{Cur: 2 << 30, Max: old.Max}
	for range 2 { // the first try shows how much is mapped
		_ = syscall.Setrlimit(syscall.RLIMIT_DATA, &limit)
		limit.Cur = uint64(max(float64(limit.Cur)-memory.Room()+bytes, 1<<28))
	}
	if math.Abs(memory.Room()-bytes) > bytes/10 {
		t.Skip("the limit cannot be set here")
	}
}

func TestSolvesAndCachesKeepWithinMemory(t *testing.T) {
	const rows, room = 8000, 800e6 // one Gram matrix takes 512 MB
	spread := func(n int) Data {
		x := floats.Span(make([]float64, n), 0, 1)
		return Data{X: mat.NewDense(n, 1, x), Values: x, Columns: columns.Layout{Width: 1}, Where: func(int) string { return "a row" }}
	}
	p, plain := bound(t, "rbf(x, y)"), Settings{Trend: NoTrend, CacheBytes: 4 << 30, Progress: func(string, float64) {}}
	centred, components := plain, plain
	centred.Centers, components.Components = rows, 2000
	leaveRoom(t, room)

	for _, c := range []struct {
		method   Method
		data     Data
		settings Settings
		want     string
	}{
		{Ridge, spread(2 * rows), plain, "16000 rows needs 2.0 GB"},
		{Ridge, spread(2 * rows), centred, "8000 rows needs 1.5 GB"},
		{Process, spread(rows), plain, "8000 rows needs 1.0 GB"},
		{PCA, spread(rows), components, "2000 components of 8000 rows needs 1.0 GB"},
	} {
		if _, err := c.method(t.Context(), p, c.data, c.settings); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %q", err, c.want)
		}
	}

	large := &Predictor{file: &model.Model{Points: model.NewMatrix(2*rows, 1), Process: new(model.Process)}, posterior: newLazyPosterior()}
	if _, err := large.factors(t.Context()); err == nil || !strings.Contains(err.Error(), "needs 2.0 GB") {
		t.Errorf("the factor for deviations: got %v", err)
	}
	if tr, err := begin(t.Context(), model.Classifier, spread(2), plain); err != nil || tr.CacheBytes > 0.6*room || tr.CacheBytes < 0.4*room {
		t.Errorf("the cache may take %d bytes; %v", tr.CacheBytes, err)
	}
}
