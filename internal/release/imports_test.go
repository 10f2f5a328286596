package release

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// stages lists the folders under internal/, each with the others that it may
// import. The public packages count as stages too. All but rt may import fault and memory.
var stages = map[string][]string{
	"rt":       {},
	"fault":    {},
	"memory":   {},
	"tape":     {"rt"},
	"backend":  {"rt", "tape"},
	"symbolic": {"rt", "ast"},
	"validity": {"rt", "ast", "symbolic"},
	"lower":    {"rt", "ast", "symbolic", "validity", "tape"},
	"prove":    {"rt", "ast", "symbolic", "validity", "tape", "lower"},
	"features": {"rt", "ast", "symbolic", "validity", "tape", "lower", "prove", "backend", "grammar"},
	"files":    {"rt", "ast", "grammar"},
	"solve":    {"rt", "ast", "symbolic", "validity", "backend", "features", "files", "grammar", "simplify", "eval", "expand"},
	"plot":     {"ast", "files", "solve", "eval", "expand"},
	"release":  {},
}

func stageOf(path string) string {
	stage, _, _ := strings.Cut(strings.TrimPrefix(strings.TrimPrefix(path, module+"/"), "internal/"), "/")
	return stage
}

func TestImportsRunDownThePipeline(t *testing.T) {
	out, err := exec.Command("go", "list", "-f", `{{.ImportPath}} {{join .Imports " "}}`, module+"/internal/...").Output()
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(out)) {
		paths := strings.Fields(line)
		if strings.HasSuffix(paths[0], "/backend/suite") {
			continue // only tests import it, and it lowers their kernels for them
		}
		from := stageOf(paths[0])
		for _, path := range paths[1:] {
			to := stageOf(path)
			if to == from || (to == "fault" || to == "memory") && from != "rt" {
				continue
			}
			if strings.HasPrefix(path, module) && !slices.Contains(stages[from], to) {
				t.Errorf("%s imports %s, but the stage %s may import only %v", paths[0], path, from, stages[from])
			}
		}
	}
}

func TestEveryFolderIsADocumentedStage(t *testing.T) {
	folders, err := os.ReadDir(filepath.Join(root, "internal"))
	if err != nil {
		t.Fatal(err)
	}
	for _, folder := range folders {
		if _, ok := stages[folder.Name()]; !ok {
			t.Errorf("internal/%s is not a stage", folder.Name())
		}
		if _, err := os.Stat(filepath.Join(root, "internal", folder.Name(), "doc.go")); err != nil {
			t.Error(err)
		}
	}
}
