package vector

// Iterate implements routine.Machine.
func (f *Func) Iterate(limit int, step func() Vec) {
	done := f.newLabel("converged")
	f.loop("step", f.Int(limit), func() {
		f.emit(Instr{Op: OpJumpUnlessAny, Args: f.union(step()), Text: done})
	})
	f.emit(Instr{Op: OpLabel, Text: done})
}
