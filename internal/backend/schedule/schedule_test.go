package schedule_test

import (
	"fmt"
	"testing"

	"github.com/kexpr/kexpr/grammar"
	"github.com/kexpr/kexpr/internal/backend/schedule"
	"github.com/kexpr/kexpr/internal/lower"
	"github.com/kexpr/kexpr/internal/rt"
	"github.com/kexpr/kexpr/internal/tape"
)

// describe gives the slots of x at 64 columns, and counts each kind of decision.
func describe(s *schedule.Schedule) string {
	left := s.Slots[tape.Left]
	text := fmt.Sprint(left.Size.At(64, nil), map[bool]string{true: " coordinates", false: " slots"}[left.Coordinates])
	for _, decision := range []struct {
		name  string
		holds func(tape.ID) bool
	}{
		{"fused", func(id tape.ID) bool { return s.Fuses[id] && s.Instrs[id].Stage == tape.Pair }},
		{"decaying", s.Decays},
		{"small power", s.SmallPower},
		{"hoisting", func(id tape.ID) bool { return s.Instrs[id].Op.Reduces() && s.Term(id).Hoisted != nil }},
		{"squared", func(id tape.ID) bool { return s.Guarded[id] && s.Distance == rt.Squared }},
		{"scaled", func(id tape.ID) bool { return s.Guarded[id] && s.Distance == rt.Scaled }},
		{"weighted", func(id tape.ID) bool { return s.Guarded[id] && s.Distance == rt.Weighted }},
		{"Manhattan", func(id tape.ID) bool { return s.Guarded[id] && s.Distance == rt.Manhattan }},
	} {
		count := 0
		for id := range s.Instrs {
			if decision.holds(tape.ID(id)) {
				count++
			}
		}
		if count > 0 {
			text += fmt.Sprintf(", %d %s", count, decision.name)
		}
	}
	return text
}

func TestDecisions(t *testing.T) {
	for _, c := range []struct {
		source string
		dim    int
		want   string
	}{
		{"exp(-sqdist(x, y)) + dot(x, y)", 64, "64 coordinates, 2 fused, 1 decaying, 1 squared"},
		{"sqdist(x, y)", 8, "8 coordinates, 1 fused"},
		{"l1dist(x, y)*x[3]", 0, "64 coordinates, 1 Manhattan"},
		{"l1dist(x, y)*sin(x[3])", 0, "65 slots"},
		{"l1dist(x[1:], y[1:])", 0, "63 slots, 1 Manhattan"},
		{"l1dist(x[1:], y[1:])*x[0]", 64, "64 coordinates"},
		{"l1dist(x, y)/(1 + sqdist(x, y))", 64, "64 coordinates, 2 fused, 1 Manhattan"},
		{"rbf(x, y)", 12, "12 coordinates, 1 fused, 1 decaying, 1 squared"},
		{"matern12(x, y)", 12, "12 coordinates, 1 fused, 1 decaying"},
		{"param l vector; gaussian(x, y, l)", 6, "6 coordinates, 1 fused, 1 decaying, 1 scaled"},
		{"param l vector; matern12(x, y, l)", 6, "6 coordinates, 1 fused, 1 decaying"},
		{"param w vector; sum(w*(x - y)^2)", 24, "24 coordinates, 1 fused, 1 weighted"},
		{"param w vector; sum(w*abs(x - y))", 24, "24 coordinates, 1 fused"},
		{"param v vector; param w vector; sqnorm(v*(x - y))*sqnorm(w*(x - y))", 24, "24 coordinates, 2 fused, 1 scaled"},
		{"periodic(x, y, 2)", 6, "12 slots, 2 fused, 1 decaying, 1 squared"},
		{"sqdist(sin(x), cos(y)) + sqdist(cos(x), cos(y))", 24, "48 slots, 2 fused"},
		{"x[1]*y[0] - x[0]*y[1]", 0, "2 coordinates"},
		{"exp(x[9]*y[0])", 0, "1 slots"},
		{"abs(x[0] - y[0])^0.3 + abs(x[0] + y[0])^7.3", 0, "1 coordinates, 1 small power"},
		{"sum(sin(x - y + x[0]*y[1]))", 0, "64 coordinates, 1 hoisting"},
	} {
		program, err := grammar.Parse(c.source)
		if err != nil {
			t.Fatal(err)
		}
		code, err := lower.Kernel(program, lower.Options{Dim: c.dim})
		if err != nil {
			t.Fatal(err)
		}
		if got := describe(schedule.New(code)); got != c.want {
			t.Errorf("%s on %d columns: got %s, want %s", c.source, c.dim, got, c.want)
		}
	}
}
