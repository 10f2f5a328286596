package main

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var (
	goBlock    = regexp.MustCompile("(?s)```go\n(.*?)```")
	shellBlock = regexp.MustCompile("(?s)```sh\n(.*?)```")
	trimming   = regexp.MustCompile(`(^|\s)// .*|^\s*err :?= `)
)

// TestSnippets sees that no example escapes the tests. Go in the docs is an excerpt from a
// program that runs, and a call of kexpr stands in a console block.
func TestSnippets(t *testing.T) {
	var programs [][]string
	for _, pattern := range []string{"*/example*_test.go", "*/*/example*_test.go", "examples/*/*.go", "codegen/testdata/*.golden", "testdata/releases/*/generated.txtar", ".ci/install"} {
		paths, _ := filepath.Glob(filepath.Join(root, pattern))
		for _, path := range paths {
			programs = append(programs, statements(readFile(t, path)))
		}
	}
	for _, page := range pages(t) {
		if filepath.Base(page) == "python.md" {
			continue // Python's tests run all of it
		}
		text := readFile(t, page)
		for _, block := range goBlock.FindAllStringSubmatch(text, -1) {
			if !slices.ContainsFunc(programs, func(program []string) bool { return isExcerpt(statements(block[1]), program) }) {
				t.Errorf("%s: no example has these lines, in this order:\n%s", page, block[1])
			}
		}
		for _, block := range shellBlock.FindAllStringSubmatch(text, -1) {
			if strings.Contains("\n"+block[1], "\nkexpr ") {
				t.Errorf("%s: this belongs in a console block, which is run:\n%s", page, block[1])
			}
		}
	}
}

// statements returns the lines of Go without comments, spacing and a leading "err =".
func statements(source string) (lines []string) {
	for line := range strings.Lines(source) {
		if words := strings.Fields(trimming.ReplaceAllString(line, "")); len(words) > 0 {
			lines = append(lines, strings.Join(words, " "))
		}
	}
	return lines
}

// isExcerpt lets an excerpt leave out lines, and the check around a call.
func isExcerpt(excerpt, program []string) bool {
	for _, line := range excerpt {
		at := slices.IndexFunc(program, func(whole string) bool { return strings.Contains(whole, line) })
		if at < 0 {
			return false
		}
		program = program[at+1:]
	}
	return true
}

func readFile(t *testing.T, path string) string {
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}
