package main

import (
	"cmp"
	"maps"
	"slices"

	"github.com/kexpr/kexpr/internal/files/kx"
	"github.com/kexpr/kexpr/simplify"
)

type proveCommand struct {
	programFlags
	dimFlag
	formatFlags
}

func (*proveCommand) Help() string {
	return `The claim is LEFT == RIGHT, after any declarations. The exit status is 0 if it is proved, 1 if it is disproved and 3 if neither.

Example:

    kexpr prove 'normalize(exp(dot(x,y))) == gaussian(x,y)'`
}

func (c *proveCommand) Run(s *session) error {
	options, err := c.options()
	if err != nil {
		return err
	}
	left, right, err := c.claim()
	if err != nil {
		return err
	}
	proof, err := simplify.Prove(s.ctx, left, right, options...)
	if err != nil {
		return c.inFile(err)
	}
	a := &proveAnswer{verdict: verdict{proof.Verdict, proof.Reason, proof.Assumptions, stepsOf(proof.Steps)}}
	if e := proof.Counterexample; e != nil {
		a.Counterexample = &counterexample{kx.List(e.X), kx.List(e.Y), kx.AllShaped(left, e.Params), e.Left, e.Right}
	}
	return cmp.Or(c.write(s, a, c.file()), a.status())
}

type proveAnswer struct {
	verdict
	Counterexample *counterexample `json:"counterexample"`
}

type counterexample struct {
	X      kx.Value            `json:"x"`
	Y      kx.Value            `json:"y"`
	Params map[string]kx.Value `json:"params"`
	Left   float64             `json:"left"`
	Right  float64             `json:"right"`
}

func (a *proveAnswer) write(p *page) {
	a.headline(p)
	p.derivation(a.Steps)
	if e := a.Counterexample; e != nil {
		place := "x = " + e.X.String() + ", y = " + e.Y.String()
		for _, name := range slices.Sorted(maps.Keys(e.Params)) {
			place += ", " + name + " = " + e.Params[name].String()
		}
		p.linef("  at %s", place)
		p.linef("  the left side is %.12g and the right side is %.12g", e.Left+0, e.Right+0)
	}
	p.assumptions(a.Assumptions)
}
