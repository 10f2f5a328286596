package release

import (
	"flag"
	"fmt"
	"go/ast"
	"go/doc"
	"go/format"
	"go/parser"
	"go/token"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	tree "github.com/kexpr/kexpr/ast"
)

var update = flag.Bool("update", false, "rewrite testdata/api.txt")

const (
	root   = "../.."
	module = "github.com/kexpr/kexpr"
)

var public = []string{"ast", "grammar", "simplify", "expand", "eval", "eval/cuda", "codegen", "learn"}

// exported returns the exported declarations of a package, without comments or bodies.
func exported(t *testing.T, name string) string {
	t.Helper()
	paths, err := filepath.Glob(filepath.Join(root, name, "*.go"))
	if err != nil {
		t.Fatal(err)
	}
	fset := token.NewFileSet()
	var files []*ast.File
	for _, path := range paths {
		file, err := parser.ParseFile(fset, path, nil, 0)
		if err != nil {
			t.Fatal(err)
		}
		files = append(files, file)
	}
	pkg, err := doc.NewFromFiles(fset, files, module+"/"+name)
	if err != nil {
		t.Fatal(err)
	}

	var text strings.Builder
	fmt.Fprintf(&text, "package %s\n", name)
	write := func(decl ast.Decl) {
		if err := format.Node(&text, token.NewFileSet(), decl); err != nil {
			t.Fatal(err)
		}
		text.WriteByte('\n')
	}
	writeAll := func(values []*doc.Value, funcs []*doc.Func) {
		for _, v := range values {
			write(v.Decl)
		}
		for _, f := range funcs {
			write(f.Decl)
		}
	}
	writeAll(slices.Concat(pkg.Consts, pkg.Vars), pkg.Funcs)
	for _, typ := range pkg.Types {
		write(typ.Decl)
		writeAll(slices.Concat(typ.Consts, typ.Vars), slices.Concat(typ.Funcs, typ.Methods))
	}
	return regexp.MustCompile(`\n(\s*// contains filtered.*\n|\n)+`).ReplaceAllString(text.String(), "\n")
}

func TestExportedAPI(t *testing.T) {
	var parts []string
	for _, name := range public {
		parts = append(parts, exported(t, name))
	}
	if err := Promise(filepath.Join(root, "testdata", "api.txt"), strings.Join(parts, "\n"), *update); err != nil {
		t.Error(err)
	}
}

// A constant that is added anywhere but at the end of its list would move the last one.
func TestConstantsKeepTheirValues(t *testing.T) {
	got := []int{int(tree.OpDiff), int(tree.OpMaternSq), int(tree.Real), int(tree.UsesDim)}
	if want := []int{44, 60, 2, 16}; !slices.Equal(got, want) {
		t.Errorf("OpDiff, OpMaternSq, Real and UsesDim are %v, and were released as %v", got, want)
	}
}

func TestLibraryLinksLittle(t *testing.T) {
	args := []string{"list", "-deps", "-f", "{{if not .Standard}}{{.ImportPath}}{{end}}"}
	for _, name := range public {
		if name != "eval/cuda" { // see TestOnlyCUDALinksALoader
			args = append(args, module+"/"+name)
		}
	}
	out, err := exec.Command("go", args...).Output()
	if err != nil {
		t.Fatal(err)
	}
	allowed := regexp.MustCompile(`^(github\.com/kexpr/kexpr|github\.com/alecthomas/participle|gonum\.org/v1/gonum|golang\.org/x/tools/container|golang\.org/x/mod|golang\.org/x/text|github\.com/KimMachineGun/automemlimit)/|^github\.com/pbnjay/memory$`)
	for path := range strings.FieldsSeq(string(out)) {
		if !allowed.MatchString(path) {
			t.Errorf("importing the library links %s", path)
		}
	}
}
