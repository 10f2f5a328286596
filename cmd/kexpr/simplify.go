package main

import "github.com/kexpr/kexpr/simplify"

type simplifyCommand struct {
	programFlags
	Steps bool `help:"Show the derivation."`
	dimFlag
	formatFlags
}

func (*simplifyCommand) Help() string {
	return `Example:

    kexpr simplify --steps 'normalize(exp(dot(x,y)))'`
}

func (c *simplifyCommand) Run(s *session) error {
	options, err := c.options()
	if err != nil {
		return err
	}
	p, err := c.program()
	if err != nil {
		return err
	}
	result, err := simplify.Simplify(s.ctx, p, options...)
	if err != nil {
		return c.inFile(err)
	}
	a := &simplifyAnswer{
		Expression: expression{result.Expression}, Assumptions: result.Assumptions, Steps: stepsOf(result.Steps),
		call: result.Kernel, showSteps: c.Steps,
	}
	if result.Kernel != nil {
		a.Kernel = new(result.Kernel.String())
	}
	return c.write(s, a, c.file())
}

type simplifyAnswer struct {
	Expression  expression `json:"expression"`
	Kernel      *string    `json:"kernel"`
	Assumptions []string   `json:"assumptions"`
	Steps       []step     `json:"steps"`

	call      *simplify.Call
	showSteps bool
}

func (a *simplifyAnswer) write(p *page) {
	if a.showSteps && len(a.Steps) > 0 {
		p.derivation(a.Steps)
	} else {
		p.formula("", a.Expression)
	}
	if a.call != nil {
		p.formula("kernel: ", a.call)
	}
	p.assumptions(a.Assumptions)
}
