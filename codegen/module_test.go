package codegen_test

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/codegen"
	"github.com/kexpr/kexpr/grammar"
	"github.com/kexpr/kexpr/internal/release/slow"
)

// A module is a user's module of one package, with no dependencies.
type module struct {
	*testing.T
	dir string
}

func newModule(t *testing.T) module {
	m := module{t, t.TempDir()}
	m.write("go.mod", "module user\n\ngo 1.24\n")
	return m
}

func (m module) path(name string) string { return filepath.Join(m.dir, name) }

func (m module) write(name, text string) {
	m.Helper()
	check(m.T, os.WriteFile(m.path(name), []byte(text), 0o666))
}

func (m module) generate(p *ast.Program, name, file string, opts ...codegen.Option) *codegen.Output {
	m.Helper()
	out, err := codegen.Generate(m.Context(), p, name, m.path(file), append(opts, codegen.Package("main"))...)
	if err != nil {
		m.Fatalf("%s: %v", p.Source(), err)
	}
	check(m.T, out.Write(m.Context()))
	return out
}

func (m module) generateModel(file []byte, name string, opts ...codegen.Option) *codegen.Output {
	m.Helper()
	out, err := codegen.GenerateModel(m.Context(), file, name, m.path(strings.ToLower(name)+".go"), append(opts, codegen.Package("main"))...)
	check(m.T, err)
	check(m.T, out.Write(m.Context()))
	return out
}

// build vets the package, and returns the path of its program. Each type brings
// a copy of the run time, which compiles twice as fast without inlining.
func (m module) build() string {
	m.Helper()
	if slow.Wanted() { // it first analyses the standard library
		m.run(nil, "go", "vet", ".")
	}
	m.run(nil, "go", "build", "-gcflags=-l -dwarf=false", "-ldflags=-w", "-o", "user.exe", ".")
	return m.path("user.exe")
}

// run runs a command, which may start with NAME=VALUE words, and returns its output.
func (m module) run(stdin []byte, words ...string) []byte {
	m.Helper()
	env := append(os.Environ(), "GOPROXY=off", "GOWORK=off")
	command := words
	for ; strings.Contains(command[0], "="); command = command[1:] {
		env = append(env, command[0])
	}
	var stderr bytes.Buffer
	cmd := exec.CommandContext(m.Context(), command[0], command[1:]...)
	cmd.Dir, cmd.Env, cmd.Stdin, cmd.Stderr = m.dir, env, bytes.NewReader(stdin), &stderr
	stdout, err := cmd.Output()
	if err != nil {
		m.Fatalf("%s: %v\n%s%s", strings.Join(words, " "), err, stdout, stderr.Bytes())
	}
	return stdout
}

func parse(t *testing.T, source string) *ast.Program {
	t.Helper()
	p, err := grammar.Parse(source)
	check(t, err)
	return p
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
