package bundle

import (
	"fmt"
	"go/ast"
	"go/format"
	"go/parser"
	"go/token"
	"go/types"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// imports are the packages that drafts and the run time may use, so no variable may have such a name.
var imports = map[string]string{
	"atomic": "sync/atomic", "binary": "encoding/binary", "bits": "math/bits", "cmp": "cmp", "context": "context",
	"crc32": "hash/crc32", "errors": "errors", "fmt": "fmt", "math": "math", "os": "os", "runtime": "runtime", "slices": "slices",
	"sync": "sync", "unsafe": "unsafe",
	"regexp": "regexp", "strconv": "strconv", "strings": "strings", "time": "time",
}

// rareImports serve only models with dates or categories, so other types may have their names.
var rareImports = []string{"regexp", "strconv", "strings", "time"}

// standIns replace the built-in names that packages are likeliest to hide.
var standIns = map[string]string{
	"min": "BuiltinMin", "max": "BuiltinMax", "clear": "BuiltinClear", "copy": "BuiltinCopy", "any": "BuiltinAny",
}

// Reserved reports whether a type of that name would get in the way of generated code.
func Reserved(name string) bool {
	return imports[name] != "" && !slices.Contains(rareImports, name) || name == "rt" || types.Universe.Lookup(name) != nil
}

const clause = "package p\n"

func parseDraft(text string) ([]*decl, error) { return parse(clause + text) }

func parse(text string) ([]*decl, error) {
	file, err := parser.ParseFile(token.NewFileSet(), "", text, parser.SkipObjectResolution)
	if err != nil {
		return nil, err
	}
	var decls []*decl
	start := file.Name.End()
	for _, node := range file.Decls {
		// A comment on the last line belongs to this declaration, not to the next.
		rest, _, _ := strings.Cut(text[node.End()-file.FileStart:], "\n")
		end := node.End() + token.Pos(len(rest))
		if gen, ok := node.(*ast.GenDecl); !ok || gen.Tok != token.IMPORT {
			decls = append(decls, &decl{node: node, text: text[start-file.FileStart : end-file.FileStart], start: start})
		}
		start = end
	}
	return decls, nil
}

type linker struct {
	Bundle
	*runtime
	used     map[string]bool // names of the run time
	selected map[string]bool // what follows a dot anywhere, which keeps methods of that name
}

// A reference is a use of a name from outside a declaration. One of its names is set.
type reference struct {
	ast.Node
	runtime, pkg, builtin string
}

// references returns those of d, in order. They are found by name alone: a local
// variable that hides a name of the run time gets the prefix too, which is harmless.
func (l *linker) references(d *decl) (refs []reference) {
	members := map[*ast.Ident]bool{}
	ast.Inspect(d.node, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.FuncDecl:
			members[n.Name] = n.Recv != nil
		case *ast.StructType:
			markFields(members, n.Fields)
		case *ast.InterfaceType:
			markFields(members, n.Methods)
		case *ast.KeyValueExpr:
			if key, ok := n.Key.(*ast.Ident); ok {
				members[key] = l.fields[key.Name]
			}
		case *ast.SelectorExpr:
			members[n.Sel], l.selected[n.Sel.Name] = true, true
			if pkg, ok := n.X.(*ast.Ident); ok && pkg.Name == "rt" {
				refs = append(refs, reference{Node: n, runtime: n.Sel.Name})
				return false
			} else if ok && imports[pkg.Name] != "" {
				refs = append(refs, reference{Node: pkg, pkg: pkg.Name})
				return false
			}
		case *ast.Ident:
			switch hidden := l.Declared[n.Name] && types.Universe.Lookup(n.Name) != nil; {
			case members[n]:
			case d.copied && l.names[n.Name]:
				refs = append(refs, reference{Node: n, runtime: n.Name})
			case hidden && standIns[n.Name] != "":
				refs = append(refs, reference{Node: n, runtime: standIns[n.Name]})
			case hidden:
				refs = append(refs, reference{Node: n, builtin: n.Name})
			}
		}
		return true
	})
	return refs
}

func markFields(members map[*ast.Ident]bool, list *ast.FieldList) {
	for _, field := range list.List {
		for _, name := range field.Names {
			members[name] = true
		}
	}
}

// reachable returns the declarations of pool that the roots need, in their order.
func (l *linker) reachable(roots, pool []*decl) []*decl {
	kept := map[*decl]bool{}
	for len(roots) > 0 {
		for _, d := range roots {
			kept[d] = true
			for _, ref := range l.references(d) {
				l.used[ref.runtime] = true
			}
		}
		roots = slices.DeleteFunc(slices.Clone(pool), func(d *decl) bool { return kept[d] || !l.needed(d) })
	}
	return slices.DeleteFunc(slices.Clone(pool), func(d *decl) bool { return !kept[d] })
}

func (l *linker) needed(d *decl) bool {
	method, ok := d.node.(*ast.FuncDecl)
	if !ok || method.Recv == nil {
		return slices.ContainsFunc(d.names(), func(name string) bool { return l.used[name] })
	}
	receiver, _, _ := strings.Cut(strings.TrimPrefix(types.ExprString(method.Recv.List[0].Type), "*"), "[")
	name := method.Name.Name
	return l.used[receiver] && (l.selected[name] || name == "Error" || name == "String")
}

// file returns the declarations under their new names, after their imports.
func (l *linker) file(decls []*decl) (string, error) {
	if len(decls) == 0 {
		return "", nil
	}
	var body strings.Builder
	specs := map[string]string{} // by import path
	for _, d := range decls {
		text, err := l.rename(d, specs)
		if err != nil {
			return "", err
		}
		if d.copied {
			text = "\n" + l.renameSubject(text)
		}
		body.WriteString(text)
		if strings.Contains(text, "\n//go:embed ") {
			specs["embed"] = "_ "
		}
	}
	var lines []string
	for _, path := range slices.Sorted(maps.Keys(specs)) {
		lines = append(lines, fmt.Sprintf("%s%q", specs[path], path))
	}
	head := clause
	if len(lines) == 1 {
		head += "import " + lines[0] + "\n"
	} else if len(lines) > 1 {
		head += "import (\n" + strings.Join(lines, "\n") + "\n)\n"
	}
	formatted, err := format.Source([]byte(head + body.String()))
	return strings.TrimPrefix(string(formatted), clause), err
}

// rename returns the text of d, and notes how to import what it uses.
func (l *linker) rename(d *decl, specs map[string]string) (string, error) {
	var text strings.Builder
	done := 0
	for _, ref := range l.references(d) {
		name := l.Prefix + ref.runtime
		switch {
		case ref.builtin != "":
			return "", fmt.Errorf("the package declares %s, which hides the built-in one that generated code needs; rename it, or generate into another package", ref.builtin)
		case ref.pkg != "" && l.Declared[ref.pkg]:
			for name = "std" + ref.pkg; l.Declared[name]; {
				name += "_"
			}
			specs[imports[ref.pkg]] = name + " "
		case ref.pkg != "":
			name, specs[imports[ref.pkg]] = ref.pkg, ""
		case !l.names[ref.runtime]:
			return "", fmt.Errorf("the run time has no %s", ref.runtime)
		}
		text.WriteString(d.text[done:ref.Pos()-d.start] + name)
		done = int(ref.End() - d.start)
	}
	return text.String() + d.text[done:], nil
}

// subject matches the first word of a doc comment, but for an article.
var subject = regexp.MustCompile(`^\s*// (?:An? )?(\w+)`)

func (l *linker) renameSubject(text string) string {
	if at := subject.FindStringSubmatchIndex(text); at != nil && l.names[text[at[2]:at[3]]] {
		return text[:at[2]] + l.Prefix + text[at[2]:]
	}
	return text
}
