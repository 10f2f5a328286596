package codegen

import (
	"fmt"
	"go/build"
	"go/build/constraint"
	"io"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/kexpr/kexpr/internal/backend/arch"
)

// What a companion has in place of the main file's ".go".
const (
	supportFile = "_kexpr.go"
	otherFile   = "_kexpr_other.go"
	dataFile    = "_kexpr.bin"
)

// nativeFiles returns the same for the Go and the assembly of an architecture.
func nativeFiles(arch string) (goFile, assemblyFile string) {
	return "_kexpr_" + arch + ".go", "_kexpr_" + arch + ".s"
}

// companionFiles lists all that any options can give.
func companionFiles() []string {
	files := []string{supportFile}
	for _, a := range arch.All {
		goFile, assemblyFile := nativeFiles(a.Name)
		files = append(files, goFile, assemblyFile)
	}
	return append(files, otherFile, dataFile)
}

// A target is the main file of an output.
type target struct {
	dir, base string // dir is empty or ends in a separator
}

// fileName matches what the go command and every file system accept.
var fileName = regexp.MustCompile(`^[\pL\pN][\pL\pM\pN_. -]*\.go$`)

func newTarget(path string) (target, error) {
	dir, base := filepath.Split(path)
	if !fileName.MatchString(base) {
		return target{}, fmt.Errorf("the output file %q must start with a letter or digit, end in .go, and have only letters, digits, spaces and . _ - between", base)
	}
	return target{dir, base}, nil
}

func (t target) isTest() bool { return strings.HasSuffix(t.base, "_test.go") }

// companion returns the path of the companion with that suffix.
func (t target) companion(suffix string) string {
	if t.isTest() && strings.HasSuffix(suffix, ".go") {
		suffix = strings.TrimSuffix(suffix, ".go") + "_test.go"
	}
	return t.dir + strings.TrimSuffix(t.base, ".go") + suffix
}

// archs returns the architectures that get assembly. A test has none, since no
// assembly file is for tests alone, and a file's name may tie it to one processor.
func (t target) archs() []arch.Arch {
	return slices.DeleteFunc(slices.Clone(arch.All), func(a arch.Arch) bool {
		return t.isTest() || slices.ContainsFunc(t.tags(), func(tag string) bool {
			isProcessor := !builds("a_linux_"+tag+".go", tag)
			return isProcessor && tag != a.Name
		})
	})
}

// tags returns the system and the processor that the file's name ties it to, as in k_linux.go.
func (t target) tags() []string {
	stem, _, _ := strings.Cut(t.base, ".")
	words := strings.Split(strings.TrimSuffix(stem, "_test"), "_")
	count := 0
	for !builds(t.base, words[len(words)-count:]...) && count < len(words) {
		count++
	}
	return words[len(words)-count:]
}

// builds reports whether a file of that name is built when only the tags are set.
func builds(name string, tags ...string) bool {
	nowhere := build.Context{BuildTags: tags, OpenFile: func(string) (io.ReadCloser, error) {
		return io.NopCloser(strings.NewReader("package p")), nil
	}}
	match, _ := nowhere.MatchFile("", name)
	return match
}

// buildLine returns the constraint of a companion, which is built only where the main file is.
func (t target) buildLine(also string) string {
	parts := slices.DeleteFunc(append(t.tags(), also), func(s string) bool { return s == "" })
	expr, err := constraint.Parse("//go:build " + strings.Join(parts, " && "))
	if err != nil {
		return "" // there are no parts
	}
	return "\n//go:build " + expr.String() + "\n"
}
