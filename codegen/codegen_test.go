package codegen_test

import (
	"bytes"
	"flag"
	"go/ast"
	"go/build"
	"go/format"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/kexpr/kexpr/codegen"
	"github.com/kexpr/kexpr/internal/release/slow"
)

var (
	update = flag.Bool("update", false, "rewrite the golden file")
	cross  = flag.Bool("cross", false, "build and vet for every platform, which first compiles its standard library")
)

func TestGolden(t *testing.T) {
	const golden = "testdata/ard.go.golden"
	p := parse(t, "# One length for each column.\nparam length vector = [1, 2, 0.5]\nparam noise nonnegative = 0.1\nscale*matern52(x, y, length) + noise*dot(x, y)^2\n")
	out := newModule(t).generate(p, "ARD", "ard.go", codegen.Grad())
	if *update {
		check(t, os.WriteFile(golden, out.Files[0].Data, 0o666))
	}
	want, err := os.ReadFile(golden)
	check(t, err)
	if diff := cmp.Diff(strings.ReplaceAll(string(want), "\r\n", "\n"), string(out.Files[0].Data)); diff != "" {
		t.Errorf("-want +got (-update rewrites the file):\n%s", diff)
	}
	again := newModule(t).generate(p, "ARD", "ard.go", codegen.Grad())
	if !slices.EqualFunc(out.Files, again.Files, func(a, b codegen.File) bool { return bytes.Equal(a.Data, b.Data) }) {
		t.Error("another directory got other bytes")
	}
}

// awkwardText is a program whose comments and line breaks would mean something to Go's tools.
const awkwardText = "- 2 # */ \"`\x00\ufeff\u202e\u2028\x1b\x85 {{.Name}} rt.Exp\r" +
	"#//go:build ignore\n+build\n# //go:generate false\n  +build*dot(x, y) # // +build ignore\n"

// TestPackage puts awkward kernels in a package with awkward names, and runs
// testdata/user.go, which reports each call that does not end as documented.
func TestPackage(t *testing.T) {
	slow.Only(t)
	t.Parallel()
	m := newModule(t)
	user, err := os.ReadFile("testdata/user.go")
	check(t, err)
	m.write("user.go", string(user))
	for _, k := range []struct {
		name, file, source string
		opts               []codegen.Option
	}{
		{"Gauss", "gauss.go", "param l vector = [1, 2]; param c real = -1/2; gaussian(x, y, l) + c", []codegen.Option{codegen.Grad()}},
		{"gauss", "lower.go", "domain nonnegative; 1/min(x[1], y[1])", []codegen.Option{codegen.Dim(2), codegen.NoAssembly()}},
		{"k", "k.gen.go", "range*dot(x, y) + math + len + eval + _a + 核 + σ + rt + k", []codegen.Option{codegen.Float32()}},
		{"Text", "a text.go", awkwardText, []codegen.Option{codegen.NoAssembly()}},
		{"Σ", "sum.go", "param w vector; series(q^n, n, 0, inf)*dot(x, y) + sum(series(w^n, n, 0, inf))", nil},
		{"Folded", "folded_test.go", "x[0]/0 + y[0]*1e200*1e200 + 1e60*x[1] + 1/(dim(x) - 2)", []codegen.Option{codegen.Dim(2), codegen.Float32()}},
		{"Linux", "only_linux.go", "dot(x, y)", nil},
		{"Arm", "only_windows_arm64.go", "dot(x, y)", nil},
	} {
		for _, f := range m.generate(parse(t, k.source), k.name, k.file, k.opts...).Files {
			if !strings.HasSuffix(f.Path, ".go") {
				continue
			}
			if formatted, err := format.Source(f.Data); err != nil || !bytes.Equal(formatted, f.Data) {
				t.Errorf("gofmt would change %s (%v)", filepath.Base(f.Path), err)
			}
			if bytes.Contains(f.Data, []byte(m.dir)) {
				t.Errorf("%s holds the path of its directory", filepath.Base(f.Path))
			}
		}
	}
	if complaints := m.run(nil, m.build()); len(complaints) > 0 {
		t.Errorf("%s", complaints)
	}
	std := importer.Default()
	for _, platform := range []string{
		"linux/amd64/purego", "linux/amd64/", "linux/arm64/", "linux/386/", "darwin/amd64/", "darwin/arm64/",
		"windows/amd64/", "windows/arm64/", "windows/386/", "js/wasm/", "wasip1/wasm/",
	} {
		part := strings.Split(platform, "/")
		m.typeCheck(std, part[0], part[1], part[2])
		if *cross {
			m.run(nil, "GOOS="+part[0], "GOARCH="+part[1], "go", "build", "-tags="+part[2], "-o", os.DevNull, ".")
			m.run(nil, "GOOS="+part[0], "GOARCH="+part[1], "go", "vet", "-tags="+part[2], ".")
		}
	}
}

// typeCheck checks the files that a platform selects, as Go 1.24 would.
func (m module) typeCheck(std types.Importer, goos, goarch, tag string) {
	platform := build.Context{GOOS: goos, GOARCH: goarch, Compiler: "gc", BuildTags: []string{tag}}
	pkg, err := platform.ImportDir(m.dir, 0)
	check(m.T, err)
	if len(pkg.SFiles) > 0 && (goarch != "amd64" && goarch != "arm64" || tag != "") {
		m.Errorf("%s/%s %s takes %v", goos, goarch, tag, pkg.SFiles)
	}
	fset := token.NewFileSet()
	var files []*ast.File
	for _, name := range slices.Concat(pkg.GoFiles, pkg.TestGoFiles) {
		file, err := parser.ParseFile(fset, m.path(name), nil, parser.SkipObjectResolution)
		check(m.T, err)
		files = append(files, file)
	}
	config := types.Config{GoVersion: "go1.24", Importer: std, Sizes: types.SizesFor("gc", goarch)}
	if _, err := config.Check("user", fset, files, nil); err != nil {
		m.Errorf("%s/%s %s: %v", goos, goarch, tag, err)
	}
}
