package fault

import (
	"errors"
	"fmt"
	"io"
	"testing"
)

func TestWord(t *testing.T) {
	bind := Errorf("bind it with %v", Param.Is("a=1"))
	for _, c := range []struct {
		err             error
		library, worded string
	}{
		{io.EOF, "EOF", "EOF"},
		{bind, "bind it with the option Param(a=1)", "bind it with <Param a=1>"},
		{fmt.Errorf("k.kx: %w", bind), "k.kx: bind it with the option Param(a=1)", "k.kx: bind it with <Param a=1>"},
		{Errorf("%w, or give %v", bind, Dim), "bind it with the option Param(a=1), or give the option Dim", "bind it with <Param a=1>, or give <Dim >"},
		{Quoting(fmt.Errorf("1:1: %v\n^", bind), bind), "1:1: bind it with the option Param(a=1)\n^", "1:1: bind it with <Param a=1>\n^"},
		{Errorf("%q needs %v", "the option Dim", Dim), `"the option Dim" needs the option Dim`, `"the option Dim" needs <Dim >`},
	} {
		worded := Word(c.err, func(o Option) string { return "<" + o.Name + " " + o.Value + ">" })
		if c.err.Error() != c.library || worded != c.worded {
			t.Errorf("got %q and %q, want %q and %q", c.err, worded, c.library, c.worded)
		}
	}
	if !errors.Is(Errorf("%w; give %v", io.EOF, Dim), io.EOF) {
		t.Error("advice hides its cause")
	}
}
