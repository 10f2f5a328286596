// Package codegen writes a kernel as Go source that needs only the standard
// library. It is what "kexpr gen" runs.
//
// [Generate] and [GenerateModel] return the files in an [Output], which can write
// them or say which are stale.
//
// The file that the caller names holds a type with the kernel's methods. Its
// companions hold the run time and, for processors with a vector path, assembly.
// The same program and options give the same bytes on every machine.
package codegen

import (
	"context"
	"errors"
	"fmt"
	"go/token"
	"path/filepath"

	"golang.org/x/mod/module"

	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/internal/backend/arch"
	"github.com/kexpr/kexpr/internal/backend/bundle"
	"github.com/kexpr/kexpr/internal/fault"
)

// An Option changes what is generated.
type Option func(*options)

type options struct {
	pkg, source         string
	dim, degree         int
	hasDegree           bool
	float32, grad, pure bool
	std, probability    bool
}

// Package names the package. The default is that of the Go files beside the output.
func Package(name string) Option { return func(o *options) { o.pkg = name } }

// Dim specialises the code to points of n columns. With 0, any number will do.
func Dim(n int) Option { return func(o *options) { o.dim = n } }

// Degree adds the methods Features and NumFeatures, for the feature map cut off
// after degree n. It needs [Dim].
func Degree(n int) Option { return func(o *options) { o.degree, o.hasDegree = n, true } }

// Float32 puts float32 in place of float64.
func Float32() Option { return func(o *options) { o.float32 = true } }

// Grad adds the method Grad, for the derivatives by the parameters.
func Grad() Option { return func(o *options) { o.grad = true } }

// Deviation is for [GenerateModel]. It adds the method Deviation, which returns the standard
// deviation of a prediction. The model must be a Gaussian process of up to 5,000 points.
func Deviation() Option { return func(o *options) { o.std = true } }

// Probability is for [GenerateModel]. It adds the method Probabilities, which gives that
// of each class. The model must be a classifier that was fitted with probabilities.
func Probability() Option { return func(o *options) { o.probability = true } }

// NoAssembly leaves out the assembly, so that every platform runs plain Go.
func NoAssembly() Option { return func(o *options) { o.pure = true } }

// Source names the file that the program or model was read from. The command in
// the generated header then has that path, in place of the program's text.
func Source(path string) Option { return func(o *options) { o.source = path } }

// Generate returns the files for a type of the given name, which belongs in the
// Go file at path. Parameters that are bound in p become constants, and the
// others fields.
//
// It does not check that the kernel is valid; package simplify does.
// It writes nothing. It reads the Go files beside path, since the output has to
// avoid the names that they declare.
func Generate(ctx context.Context, p *ast.Program, name, path string, opts ...Option) (*Output, error) {
	if p == nil || p.Body() == nil {
		return nil, errors.New("there is no program")
	}
	g, err := newGenerator(name, path, opts)
	if err != nil {
		return nil, err
	}
	if g.std || g.probability {
		return nil, fault.Errorf("%v and %v are for a model, not a kernel", fault.Option{Name: "Deviation"}, fault.Option{Name: "Probability"})
	}
	k, err := g.newKernel(p, name)
	if err != nil {
		return nil, err
	}
	if k.Simplified, err = simplified(ctx, p, g.dim); err != nil {
		return nil, err
	}
	if err := g.addKernel(k); err != nil {
		return nil, err
	}
	if g.hasDegree {
		if err := g.addFeatures(ctx, k); err != nil {
			return nil, err
		}
	}
	return g.finish(g.kernelArgs(p)...)
}

// A generator collects the drafts for one output file and its companions.
type generator struct {
	options
	name   string
	target target
	archs  []arch.Arch // those that get assembly, in the order of draft.Native
	draft  bundle.Bundle
	data   []byte // the whole of the data companion, if there is one
}

func newGenerator(name, path string, opts []Option) (*generator, error) {
	g := &generator{name: name}
	for _, set := range opts {
		set(&g.options)
	}
	var err error
	if g.target, err = newTarget(path); err != nil {
		return nil, err
	}
	// No name of the run time has an underscore, so no two types share one.
	g.draft.Prefix = "_" + name + "_"
	near := g.target.neighbours(g.pkg)
	g.pkg, g.draft.Declared = near.pkg, near.declared
	g.draft.Declared[name] = true
	if !g.pure && !near.cgo {
		g.archs = g.target.archs()
	}
	for _, a := range g.archs {
		g.draft.Native = append(g.draft.Native, bundle.Native{Arch: a.Name})
	}
	return g, g.check()
}

// maxDim keeps the offsets of a panel's slots within 32 bits.
const maxDim = 1 << 20

func (g *generator) check() error {
	switch {
	case !token.IsIdentifier(g.name) || g.name == "_":
		return fmt.Errorf("the name %q is not a Go identifier", g.name)
	case bundle.Reserved(g.name) || g.name == "init" || g.name == "main":
		return fmt.Errorf("the name %q means something else in Go or in the generated code; choose another", g.name)
	case g.pkg == "":
		return fault.Errorf("no Go file in %s says which package %s belongs to; name it with %v", filepath.Clean(g.target.dir), g.target.base, fault.Option{Name: "Package"})
	case !token.IsIdentifier(g.pkg) || g.pkg == "_":
		return fmt.Errorf("the package name %q is not a Go identifier", g.pkg)
	case g.dim < 0 || g.dim > maxDim:
		return fault.Errorf("%v must be from 1 to %d, not %d", fault.Dim, maxDim, g.dim)
	case g.hasDegree && g.dim == 0:
		return fault.Errorf("%v needs %v, since the features depend on the number of columns", fault.Degree, fault.Dim)
	}
	return nil
}

// finish links the drafts and puts the headers on them. The header of the main
// file shows a command that ends in args.
func (g *generator) finish(args ...string) (*Output, error) {
	linked, err := g.draft.Link()
	if err != nil {
		return nil, err
	}
	t := g.target
	out := &Output{target: t}
	add := func(suffix, constraint, head, body string) {
		if body != "" {
			out.Files = append(out.Files, File{t.companion(suffix), []byte(t.marker() + t.buildLine(constraint) + head + body)})
		}
	}
	clause := "\npackage " + g.pkg + "\n"
	out.Files = []File{{t.dir + t.base, []byte(marker + "//\n//\t" + g.command(args) + "\n" + clause + linked.Main)}}
	add(supportFile, "", clause, linked.Support)
	for i, native := range linked.Native {
		goFile, assemblyFile := nativeFiles(native.Arch)
		add(goFile, arch.Constraint(g.archs[i]), clause, native.Go)
		add(assemblyFile, arch.Constraint(g.archs[i]), "\n#include \"textflag.h\"\n", native.Assembly)
	}
	add(otherFile, "!("+arch.Constraint(g.archs...)+")", clause, linked.Other)
	if g.data != nil {
		if err := module.CheckFilePath(filepath.Base(t.companion(dataFile))); err != nil {
			return nil, fmt.Errorf("go:embed would refuse the data beside %q, so choose another output file: %w", t.base, err)
		}
		out.Files = append(out.Files, File{t.companion(dataFile), g.data})
	}
	return out, nil
}
