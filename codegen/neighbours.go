package codegen

import (
	"cmp"
	"go/ast"
	"go/build"
	"go/parser"
	"go/token"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kexpr/kexpr/internal/backend/bundle"
)

// A neighbourhood is what the Go files beside an output say of its package.
type neighbourhood struct {
	pkg      string
	declared map[string]bool
	cgo      bool // then the go command refuses Go assembly
}

// neighbours reads the files of pkg or, if that is empty, of the package that is
// built there. It passes over files that it cannot read, which the compiler will report.
func (t target) neighbours(pkg string) neighbourhood {
	var files []*ast.File
	var tested string
	entries, _ := os.ReadDir(t.dir + ".")
	for _, entry := range entries {
		name := entry.Name()
		if filepath.Ext(name) != ".go" || name[0] == '.' || name[0] == '_' {
			continue
		}
		file, _ := parser.ParseFile(token.NewFileSet(), t.dir+name, nil, parser.SkipObjectResolution|parser.ParseComments)
		if file == nil || slices.ContainsFunc(file.Comments, ignores) {
			continue
		}
		switch files = append(files, file); {
		case pkg != "" || !builtByDefault(t.dir+".", name):
		case strings.HasSuffix(name, "_test.go"):
			tested = strings.TrimSuffix(file.Name.Name, "_test")
		default:
			pkg = file.Name.Name
		}
	}
	near := neighbourhood{pkg: cmp.Or(pkg, tested), declared: map[string]bool{}}
	for _, file := range files {
		if file.Name.Name != near.pkg {
			continue
		}
		near.cgo = near.cgo || slices.ContainsFunc(file.Imports, func(i *ast.ImportSpec) bool { return i.Path.Value == `"C"` })
		for _, decl := range file.Decls {
			for _, name := range bundle.Names(decl) {
				near.declared[name] = true
			}
		}
	}
	return near
}

// builtByDefault reports whether a common platform builds the file without
// tags. It does not ask which one this is, so that every machine answers alike.
func builtByDefault(dir, name string) bool {
	return slices.ContainsFunc([]string{"linux/amd64", "linux/arm64", "darwin/arm64", "windows/amd64", "js/wasm"}, func(platform string) bool {
		goos, goarch, _ := strings.Cut(platform, "/")
		context := build.Context{GOOS: goos, GOARCH: goarch, Compiler: "gc", CgoEnabled: true, ReleaseTags: build.Default.ReleaseTags}
		match, _ := context.MatchFile(dir, name)
		return match
	})
}

// ignores reports whether a comment keeps its file out of every build.
func ignores(comment *ast.CommentGroup) bool {
	return slices.ContainsFunc(comment.List, func(c *ast.Comment) bool { return c.Text == "//go:build ignore" })
}
