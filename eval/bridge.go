package eval

import (
	"github.com/kexpr/kexpr/eval/internal/bridge"
	"github.com/kexpr/kexpr/eval/internal/operands"
	"github.com/kexpr/kexpr/internal/lower"
	"github.com/kexpr/kexpr/internal/tape"
)

func init() {
	bridge.Open = func(kernel any) (*bridge.Kernel, error) {
		k := kernel.(*Kernel)
		if k.checker() == nil {
			return nil, operands.ErrNotCompiled
		}
		return &bridge.Kernel{Checker: k.check, Values: k.values, Tape: k.tapeFor, Explain: k.explain}, nil
	}
}

func (k *Kernel) tapeFor(o lower.Options, extreme func() bool) (*tape.Tape, error) {
	b, err := boundFor(k, o, extreme, asTape, asTape)
	return b.code, err
}
