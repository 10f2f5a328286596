package tape

import (
	"errors"
	"fmt"
	"slices"
)

// Verify returns the first way in which t breaks what back ends rely on. A fault is a bug in kexpr.
func (t *Tape) Verify() error {
	used := make([]bool, len(t.Instrs))
	for id, in := range t.Instrs {
		if err := t.verify(in, used[:id]); err != nil {
			return fmt.Errorf("internal error: instruction %d of the tape %w", id, err)
		}
	}
	for i, out := range t.Outputs {
		if !within(int(out.Value), len(used)) || !within(out.Param+1, len(t.Params)+1) || out.Param < 0 && t.Instrs[out.Value].Run {
			return fmt.Errorf("internal error: output %d of the tape is neither a scalar nor a derivative by a parameter", i)
		}
		used[out.Value] = true
	}
	if id := slices.Index(used, false); id >= 0 {
		return fmt.Errorf("internal error: instruction %d of the tape is unused", id)
	}
	return nil
}

func within(i, n int) bool { return 0 <= i && i < n }

// verify checks one instruction, and marks those before it that it reads.
func (t *Tape) verify(in Instr, used []bool) error {
	kind := in.Source.Kind
	switch {
	case int(in.Op) >= len(ops) || slices.ContainsFunc(in.Args[in.Op.Arity():], func(arg ID) bool { return arg != 0 }):
		return errors.New("is no operation of that many arguments")
	case kind == FromParam && !within(in.Source.Index, len(t.Params)), kind == FromTable && !within(in.Source.Index, len(t.Tables)):
		return errors.New("loads from nowhere")
	}
	stage, run := Uniform, false
	if in.Op == Load {
		stage, run = kind.stage(), in.Span.Len != Fixed(1)
	}
	for _, id := range needs(in, t.Tables) {
		if !within(int(id), len(used)) {
			return errors.New("comes before its argument")
		}
		arg := t.Instrs[id]
		if kind == FromTable && (arg.Run || arg.Stage != Uniform) {
			return errors.New("loads a table that holds more than uniform scalars")
		}
		if arg.Run && arg.Span.Len != in.Span.Len {
			return errors.New("meets a run of another length")
		}
		used[id], stage, run = true, stage|arg.Stage, run || arg.Run
	}
	switch {
	case in.Stage != stage:
		return errors.New("is in the wrong stage")
	case in.Op.Reduces() && !run, in.Run != (run && !in.Op.Reduces()):
		return errors.New("confuses a run with a scalar")
	}
	return nil
}
