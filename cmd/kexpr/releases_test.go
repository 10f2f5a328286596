package main

import (
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/alecthomas/kong"
	"github.com/kexpr/kexpr/internal/release"
	"github.com/kexpr/kexpr/internal/release/slow"
	"github.com/rogpeppe/go-internal/testscript"
)

// TestReleases runs what users wrote against each release, and expects what that release printed.
func TestReleases(t *testing.T) {
	scripts, err := filepath.Glob(root + "/testdata/releases/*/*.txtar")
	if err != nil || len(scripts) == 0 {
		t.Fatalf("found no scripts: %v", err)
	}
	if !slow.Wanted() { // these build Go programs
		scripts = slices.DeleteFunc(scripts, func(path string) bool { return filepath.Base(path) == "generated.txtar" })
	}
	cache, err := exec.Command("go", "env", "GOCACHE").Output() // a script has no home for one
	if err != nil {
		t.Fatal(err)
	}
	testscript.Run(t, testscript.Params{
		Files: scripts,
		Setup: func(env *testscript.Env) error {
			env.Vars = append(env.Vars, "GOCACHE="+strings.TrimSpace(string(cache)), "GOFLAGS="+os.Getenv("GOFLAGS"))
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"exits": exits, "keeps": keeps},
	})
}

var number = regexp.MustCompile(`-?\d+(\.\d+)?(e[-+]?\d+)?`)

// keeps is the script command "keeps FILE". Standard output must have the keys of a JSON
// file, whose values may be worded anew, or the text of any other but for the last digits.
func keeps(ts *testscript.TestScript, _ bool, args []string) {
	was, now := ts.ReadFile(args[0]), ts.ReadFile("stdout")
	if filepath.Ext(args[0]) == ".json" {
		present := keysOf(ts, now)
		for key := range keysOf(ts, was) {
			if !present[key] {
				ts.Fatalf("the key %s is gone", key)
			}
		}
		return
	}
	near := func(a, b string) bool {
		x, _ := strconv.ParseFloat(a, 64)
		y, _ := strconv.ParseFloat(b, 64)
		return math.Abs(x-y) <= 1e-10*max(1, math.Abs(x))
	}
	if !slices.Equal(number.Split(was, -1), number.Split(now, -1)) ||
		!slices.EqualFunc(number.FindAllString(was, -1), number.FindAllString(now, -1), near) {
		ts.Fatalf("the release printed\n%s", was)
	}
}

// keysOf returns the path and type of everything in a JSON text, as in ".steps[].rule string".
func keysOf(ts *testscript.TestScript, text string) map[string]bool {
	keys := map[string]bool{}
	var walk func(path string, value any)
	walk = func(path string, value any) {
		keys[fmt.Sprint(path, " ", reflect.TypeOf(value))] = true
		switch value := value.(type) {
		case map[string]any:
			for name, member := range value {
				walk(path+"."+name, member)
			}
		case []any:
			for _, element := range value {
				walk(path+"[]", element)
			}
		}
	}
	var whole any
	ts.Check(json.Unmarshal([]byte(text), &whole))
	walk("", whole)
	return keys
}

func TestFlagsOnlyGrow(t *testing.T) {
	parser, err := kong.New(&commands{}, kong.Name("kexpr"))
	if err != nil {
		t.Fatal(err)
	}
	lines := map[string]bool{}
	for _, command := range parser.Model.Leaves(false) {
		lines[command.Path()+"\n"] = true
		for _, flag := range command.Flags {
			spellings := []string{"--" + flag.Name}
			if flag.Short != 0 {
				spellings = append(spellings, "-"+string(flag.Short))
			}
			for _, alias := range flag.Aliases {
				spellings = append(spellings, "--"+alias)
			}
			if flag.HasDefault {
				spellings = append(spellings, "--"+flag.Name+" is "+flag.Default+" by default")
			}
			for _, spelling := range spellings {
				lines[command.Path()+" "+spelling+"\n"] = true
			}
		}
	}
	if err := release.Promise(root+"/testdata/flags.txt", strings.Join(slices.Sorted(maps.Keys(lines)), ""), *update); err != nil {
		t.Error(err)
	}
}
