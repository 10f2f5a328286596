package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/kexpr/kexpr/codegen"
)

type genCommand struct {
	Expr        string   `arg:"" optional:"" help:"The program's text, or the path of a file that ends in .kx."`
	Params      []string `name:"param" short:"p" sep:"none" placeholder:"NAME=VALUE" help:"Bind a parameter, which then is a constant and no field. May be repeated."`
	Model       string   `placeholder:"FILE" help:"Write a predictor for this model, in place of a kernel."`
	Name        string   `required:"" placeholder:"NAME" help:"The name of the type."`
	Output      string   `required:"" short:"o" placeholder:"FILE.go" help:"The file to write. Its companions go beside it."`
	Package     string   `placeholder:"NAME" help:"The package. The default is $$GOPACKAGE, or else that of the Go files beside the output."`
	Dim         *int     `placeholder:"D" help:"Specialise the code to points of D columns."`
	Degree      *int     `placeholder:"P" help:"Add Features and NumFeatures, for the feature map up to degree P. Needs --dim."`
	Float32     bool     `name:"float32" help:"Use float32 in place of float64."`
	Grad        bool     `help:"Add Grad, for the derivatives by the parameters."`
	Std         bool     `help:"With --model: add Deviation, for a Gaussian process."`
	Probability bool     `help:"With --model: add Probabilities, for a classifier that has them."`
	NoAsm       bool     `aliases:"purego" help:"Write plain Go only."`
	Check       bool     `help:"Write nothing, and exit with status 1 if the files are stale."`
}

func (*genCommand) Help() string {
	return `The code needs only the standard library. Examples:

  kexpr gen --model model.json --name Spam --package mail -o spam.go

or, in a Go file:

  //go:generate go tool kexpr gen --name Gauss -o gauss.go "gaussian(x, y, sigma)"`
}

func (c *genCommand) Run(s *session) error {
	out, err := c.generate(s)
	if err != nil {
		return err
	}
	if !c.Check {
		return out.Write(s.ctx)
	}
	stale, err := out.Stale()
	for _, path := range stale {
		s.notef("%s is stale", path)
	}
	if len(stale) > 0 {
		return statusRefuted
	}
	return err
}

func (c *genCommand) generate(s *session) (*codegen.Output, error) {
	switch {
	case (c.Expr == "") == (c.Model == ""):
		return nil, errors.New("gen needs either a program or --model")
	case c.Dim != nil && *c.Dim < 1:
		return nil, fmt.Errorf("--dim must be at least 1, not %d", *c.Dim)
	case c.Model != "":
		return c.generateModel(s)
	}
	flags := programFlags{c.Expr, c.Params}
	p, err := flags.program()
	if err != nil {
		return nil, err
	}
	out, err := codegen.Generate(s.ctx, p, c.Name, c.Output, c.options(flags.file())...)
	if err != nil || c.Check {
		return out, flags.inProgram(err)
	}
	return out, s.warnIfRefuted(p, *cmp.Or(c.Dim, new(0)))
}

func (c *genCommand) generateModel(s *session) (*codegen.Output, error) {
	if c.Params != nil {
		return nil, errors.New("-p does not go with --model, whose parameters were fixed when it was fitted")
	}
	text, err := os.ReadFile(c.Model)
	if err != nil {
		return nil, err
	}
	return codegen.GenerateModel(s.ctx, text, c.Name, c.Output, c.options(c.Model)...)
}

func (c *genCommand) options(source string) []codegen.Option {
	opts := []codegen.Option{codegen.Package(c.packageName()), codegen.Source(source)}
	if c.Dim != nil {
		opts = append(opts, codegen.Dim(*c.Dim))
	}
	if c.Degree != nil {
		opts = append(opts, codegen.Degree(*c.Degree))
	}
	if c.Float32 {
		opts = append(opts, codegen.Float32())
	}
	if c.Grad {
		opts = append(opts, codegen.Grad())
	}
	if c.Std {
		opts = append(opts, codegen.Deviation())
	}
	if c.Probability {
		opts = append(opts, codegen.Probability())
	}
	if c.NoAsm {
		opts = append(opts, codegen.NoAssembly())
	}
	return opts
}

// packageName returns "" for the package of the files beside the output.
// $GOPACKAGE is that of the working directory, so it yields to them elsewhere.
func (c *genCommand) packageName() string {
	if c.Package != "" {
		return c.Package
	}
	here, _ := filepath.Abs(".")
	there, _ := filepath.Abs(filepath.Dir(c.Output))
	if others, _ := filepath.Glob(filepath.Join(there, "*.go")); here != there && len(others) > 0 {
		return ""
	}
	if strings.HasSuffix(os.Getenv("GOFILE"), "_test.go") && !strings.HasSuffix(c.Output, "_test.go") {
		return strings.TrimSuffix(os.Getenv("GOPACKAGE"), "_test") // only a test file can be in an external test package
	}
	return os.Getenv("GOPACKAGE")
}
