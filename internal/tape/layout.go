package tape

// Inputs lists what the Pair stage reads from the other stages, each in tape
// order. A back end computes these beforehand and packs them: a scalar takes
// one slot and a run takes Span.Len.
type Inputs struct {
	Uniform, Left, Right []ID
}

// Inputs returns the values that cross into the Pair stage or are outputs.
// Constants are among the Uniform ones.
func (t *Tape) Inputs() Inputs {
	crosses := make([]bool, len(t.Instrs))
	for _, in := range t.Instrs {
		if in.Stage == Pair {
			for _, arg := range in.Operands() {
				crosses[arg] = true
			}
		}
	}
	for _, out := range t.Outputs {
		crosses[out.Value] = true
	}
	var byStage [Pair + 1][]ID
	for id, in := range t.Instrs {
		if crosses[id] {
			byStage[in.Stage] = append(byStage[in.Stage], ID(id))
		}
	}
	return Inputs{byStage[Uniform], byStage[Left], byStage[Right]}
}
