// Package bundle makes generated Go stand alone in a package that it knows
// little about. Drafts are written as if they imported package rt, and with no
// imports at all. Linking copies what they use of the run time, gives each of
// its names a prefix, adds the imports, and steps around the package's own names.
package bundle

import (
	"embed"
	"fmt"
	"go/ast"
	"go/token"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/kexpr/kexpr/internal/rt"
	"github.com/kexpr/kexpr/internal/rt/recurrence"
)

//go:embed batch/batch.go shadow/shadow.go
var extras embed.FS

// A Bundle is the drafts of one generated type, each a list of declarations.
// In them rt.Name stands for a name of package rt, exported or not, or of package batch.
type Bundle struct {
	Prefix   string          // for the names of the run time
	Declared map[string]bool // by other files of the package

	Main, Support string   // for every platform; the run time follows Support
	Native        []Native // for each architecture that has assembly
	Other         string   // for builds without assembly; it joins Support if no build has any
}

// Native is the part of a bundle for one architecture.
type Native struct {
	Arch         string // as in GOARCH
	Go, Assembly string
}

// Link returns the bundle with its files complete, from the imports on, and formatted.
func (b Bundle) Link() (Bundle, error) {
	runtime, err := loadRuntime()
	if err != nil {
		return b, err
	}
	l := linker{Bundle: b, runtime: runtime, used: map[string]bool{}, selected: map[string]bool{}}
	b.Native = slices.DeleteFunc(slices.Clone(b.Native), func(n Native) bool { return n.Assembly == "" })
	pool, copied := runtime.decls[""], [][]*decl{nil, nil, runtime.decls["portable"]}
	if len(b.Native) == 0 {
		b.Support, b.Other = b.Support+"\n"+b.Other, ""
		pool, copied[2] = slices.Concat(pool, copied[2]), nil
	}
	texts := []*string{&b.Main, &b.Support, &b.Other}
	for i, n := range b.Native {
		b.Native[i].Assembly += symbol.ReplaceAllString(runtime.assembly[n.Arch], "${1}"+b.Prefix)
		texts, copied = append(texts, &b.Native[i].Go), append(copied, runtime.decls[n.Arch])
	}
	files := make([][]*decl, len(texts))
	for i, text := range texts {
		if files[i], err = parseDraft(*text); err != nil {
			return b, err
		}
		files[i] = append(files[i], copied[i]...)
	}
	files[1] = append(files[1], l.reachable(slices.Concat(files...), pool)...)
	for i, decls := range files {
		if *texts[i], err = l.file(decls); err != nil {
			return b, err
		}
	}
	return b, nil
}

// symbol matches what comes before the name of a Go function in assembly.
var symbol = regexp.MustCompile(`(·|// func )`)

// A runtime is the source that there is to copy.
type runtime struct {
	decls         map[string][]*decl // by the NAME of a file arch_NAME.go, and under "" for all others
	assembly      map[string]string  // by that of arch_NAME.s
	names, fields map[string]bool
}

func loadRuntime() (*runtime, error) {
	r := &runtime{decls: map[string][]*decl{}, assembly: map[string]string{}, names: map[string]bool{}, fields: map[string]bool{}}
	for _, source := range []fs.FS{extras, rt.Source, recurrence.Source} {
		err := fs.WalkDir(source, ".", func(name string, entry fs.DirEntry, err error) error {
			if err != nil || entry.IsDir() {
				return err
			}
			data, err := fs.ReadFile(source, name)
			if err != nil {
				return err
			}
			return r.add(name, strings.ReplaceAll(string(data), "\r\n", "\n"))
		})
		if err != nil {
			return nil, fmt.Errorf("the embedded run time: %w", err)
		}
	}
	return r, nil
}

func (r *runtime) add(name, text string) error {
	_, arch, _ := strings.Cut(strings.TrimSuffix(name, path.Ext(name)), "arch_")
	if path.Ext(name) == ".s" {
		_, body, _ := strings.Cut(text, `#include "textflag.h"`+"\n")
		r.assembly[arch] += body
		return nil
	}
	decls, err := parse(text)
	for _, d := range decls {
		d.copied = true
		for _, name := range d.names() {
			r.names[name] = true
		}
		ast.Inspect(d.node, func(n ast.Node) bool {
			if s, ok := n.(*ast.StructType); ok {
				for _, field := range s.Fields.List {
					for _, name := range field.Names {
						r.fields[name.Name] = true
					}
				}
			}
			return true
		})
	}
	r.decls[arch] = append(r.decls[arch], decls...)
	return err
}

// A decl is a top-level declaration other than an import.
type decl struct {
	node   ast.Decl
	text   string    // with the comments before it
	start  token.Pos // of text
	copied bool      // from the run time, so that it names the run time without "rt."
}

// names returns what d declares at package level, which for a method is nothing.
func (d *decl) names() []string { return Names(d.node) }

// Names returns what a declaration adds to the scope of its package.
func Names(d ast.Decl) (names []string) {
	switch d := d.(type) {
	case *ast.FuncDecl:
		if d.Recv == nil {
			return []string{d.Name.Name}
		}
	case *ast.GenDecl:
		for _, spec := range d.Specs {
			switch spec := spec.(type) {
			case *ast.TypeSpec:
				names = append(names, spec.Name.Name)
			case *ast.ValueSpec:
				for _, name := range spec.Names {
					names = append(names, name.Name)
				}
			}
		}
	}
	return names
}
