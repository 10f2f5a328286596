package main

import (
	"errors"
	"fmt"

	"github.com/kexpr/kexpr/eval"
	"github.com/kexpr/kexpr/internal/files/scan"
	"github.com/kexpr/kexpr/internal/rt"
)

type evalCommand struct {
	programFlags
	X       string `required:"" placeholder:"1,2" help:"The coordinates of the first point."`
	Y       string `required:"" placeholder:"3,4" help:"The coordinates of the second point."`
	Float32 bool   `name:"float32" help:"Round the points to float32 and compute in it."`
	textFlag
}

func (*evalCommand) Help() string {
	return `Example:
  kexpr eval 'gaussian(x, y, width)' -p width=2 --x 1,2 --y 3,4`
}

func (c *evalCommand) Run(s *session) error {
	p, err := c.program()
	if err != nil {
		return err
	}
	k, err := eval.Compile(p)
	if err != nil {
		return c.inProgram(err)
	}
	x, errX := pointFlag("--x", c.X)
	y, errY := pointFlag("--y", c.Y)
	if err := errors.Join(errX, errY); err != nil {
		return err
	}
	if x.Cols != y.Cols {
		return fmt.Errorf("--x has %d coordinates and --y has %d", x.Cols, y.Cols)
	}
	value, bits := 0.0, 64
	if c.Float32 {
		bits = 32
		value, err = evalSingle(s, k, x, y)
	} else {
		value, err = k.Eval(x.Data, y.Data)
	}
	if err != nil {
		return c.inProgram(err)
	}
	return c.writeText(s, append(scan.AppendNumber(nil, value, bits), '\n'), c.file())
}

func pointFlag(flag, text string) (*table[float64], error) {
	coordinates, err := parseNumbers(text)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", flag, err)
	}
	return &table[float64]{Matrix: rt.Dense(coordinates, 1, len(coordinates)), where: func(int) string { return flag }}, nil
}

func evalSingle(s *session, k *eval.Kernel, x, y *table[float64]) (float64, error) {
	points, err := roundPoints(s, x, y)
	if err != nil {
		return 0, err
	}
	prepared, err := eval.Prepare(k, points.y.Data, y.Cols)
	if err != nil {
		return 0, err
	}
	var value [1]float32
	err = prepared.Gram(s.ctx, value[:], points.x.Data)
	return float64(value[0]), err
}
