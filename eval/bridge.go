package eval

import (
	"github.com/kexpr/kexpr/eval/internal/bridge"
	"github.com/kexpr/kexpr/internal/lower"
	"github.com/kexpr/kexpr/internal/tape"
)

func init() {
	bridge.Open = func(kernel any) (*bridge.Kernel, error) {
		k := kernel.(*Kernel)
		if k == nil || k.program == nil {
			return nil, errNotCompiled
		}
		return &bridge.Kernel{
			Values: k.values, Nonnegative: k.program.Nonnegative(), Threads: k.threads,
			Tape: k.tapeFor, Points: k.points, Explain: k.explain,
		}, nil
	}
}

func (k *Kernel) tapeFor(o lower.Options) (*tape.Tape, error) {
	p, err := planFor(k, o, func(*tape.Tape) (struct{}, error) { return struct{}{}, nil })
	if err != nil {
		return nil, err
	}
	return p.tape, nil
}
