package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"testing"

	"github.com/google/go-cmp/cmp"
)

const root = "../.."

var (
	consoleBlock = regexp.MustCompile("(?s)```console\n(.*?)```")
	prompt       = regexp.MustCompile(`(?m)^\$ ((?:.*\\\n)*.*)\n`)
	longDecimal  = regexp.MustCompile(`\d+\.\d{12,}`)
	localLink    = regexp.MustCompile(`\]\(([^):#]+)[)#]`)
)

// rounded drops the last digits of long numbers, which differ between vector paths.
func rounded(text string) string {
	return longDecimal.ReplaceAllStringFunc(text, func(number string) string {
		v, _ := strconv.ParseFloat(number, 64)
		return strconv.FormatFloat(v, 'g', 11, 64)
	})
}

func pages(t *testing.T) []string {
	docs, err := filepath.Glob(root + "/docs/*.md")
	if err != nil || len(docs) == 0 {
		t.Fatalf("found no pages: %v", err)
	}
	return append(docs, root+"/README.md")
}

// TestDocs runs each page's console blocks, in order, and follows its links.
func TestDocs(t *testing.T) {
	if _, err := exec.LookPath("sh"); err != nil {
		t.Skip("the examples are written for a POSIX shell")
	}
	for _, page := range pages(t) {
		t.Run(filepath.Base(page), func(t *testing.T) {
			t.Parallel()
			text := readFile(t, page)
			for _, link := range localLink.FindAllStringSubmatch(text, -1) {
				if _, err := os.Stat(filepath.Join(filepath.Dir(page), link[1])); err != nil {
					t.Errorf("broken link: %v", err)
				}
			}
			dir := t.TempDir()
			for _, shipped := range []string{"docs", "examples", "testdata"} {
				if err := os.CopyFS(filepath.Join(dir, shipped), os.DirFS(filepath.Join(root, shipped))); err != nil {
					t.Fatal(err)
				}
			}
			for _, block := range consoleBlock.FindAllStringSubmatch(text, -1) {
				checkTranscript(t, dir, block[1])
			}
		})
	}
}

func checkTranscript(t *testing.T, dir, transcript string) {
	outputs := prompt.Split(transcript, -1)[1:]
	for i, command := range prompt.FindAllStringSubmatch(transcript, -1) {
		shell := exec.Command("sh", "-c", command[1]) // the test binary stands in for kexpr
		shell.Dir = dir
		got, err := shell.CombinedOutput()
		if diff := cmp.Diff(rounded(outputs[i]), rounded(string(got))); diff != "" {
			t.Errorf("$ %s\n(%v) -shown +got:\n%s", command[1], err, diff)
		}
	}
}
