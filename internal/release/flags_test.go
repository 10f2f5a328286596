package release

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// flagInWords matches a flag in a sentence. One that stands alone is part of a command line.
var flagInWords = regexp.MustCompile(`[ (](--[a-z]|-[po]\b)|^.(--[a-z][-a-z\d]*|-[po])[ :,]`)

// A caller of the library has no flags, so its messages advise a fault.Option.
func TestLibraryNamesNoFlag(t *testing.T) {
	for _, folder := range slices.Concat(public, []string{"internal"}) {
		err := filepath.WalkDir(filepath.Join(root, folder), func(path string, _ fs.DirEntry, err error) error {
			if err != nil || !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go") {
				return err
			}
			fset := token.NewFileSet()
			file, err := parser.ParseFile(fset, path, nil, parser.SkipObjectResolution)
			if err != nil {
				return err
			}
			for n := range ast.Preorder(file) {
				if text, ok := n.(*ast.BasicLit); ok && flagInWords.MatchString(text.Value) {
					t.Errorf("%v names a flag: %s", fset.Position(text.Pos()), text.Value)
				}
			}
			return nil
		})
		if err != nil {
			t.Fatal(err)
		}
	}
}
