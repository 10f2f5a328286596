package gofunc

import (
	"fmt"
	"testing"

	"github.com/kexpr/kexpr/internal/backend/suite"
	"github.com/kexpr/kexpr/internal/release/slow"
	"github.com/kexpr/kexpr/internal/rt"
)

const random = 30

// TestSuite writes a panel for each case, and has testdata/check run them.
func TestSuite(t *testing.T) {
	slow.Only(t)
	head := fmt.Sprintf("import (\"math\"; \"github.com/kexpr/kexpr/internal/rt\")\nconst random = %d\n", random)
	suite.Emitted(t, "testdata/check", head+panels[float64](t, Scope{})+panels[float32](t, Scope{Float32: true}))
}

func panels[T rt.Float](t *testing.T, s Scope) string {
	text := fmt.Sprintf("var %sPanels = map[string]panel[%[1]s]{\n", s.Type())
	for _, c := range suite.Cases[T](t, random) {
		if c.Tape != s.Tape {
			s.Tape = c.Tape
			text += fmt.Sprintf("%q: func(out *[width]%s, x, y, u []%[2]s, vars []int) {\n%s},\n", c.Name, s.Type(), s.Panel())
		}
	}
	return text + "}\n"
}
