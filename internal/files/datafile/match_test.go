package datafile

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"os"
	"path/filepath"
	"testing"

	"github.com/kexpr/kexpr/internal/files/columns"
	"github.com/kexpr/kexpr/internal/files/dataset"
)

func save(t *testing.T, name, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(content), 0o666); err != nil {
		t.Fatal(err)
	}
	return path
}

// A matchCase gives the outcome for the second of two files.
type matchCase struct {
	name, first, second string
	opts                dataset.Options
	matrix, says        string
}

func TestReadPair(t *testing.T) {
	for _, c := range []matchCase{
		{"by name", "p,q\n1,10\n", "Q,P\n2,3\n", none, "3 2 named P|Q", ""},
		{"by the first file's positions", "p,q,r\n1,2,3\n", "r,q,p\n4,5,6\n", dataset.Options{Columns: "0,1"}, "6 5 named p|q", ""},
		{"one header", "p,q\n1,10\n", "2,3\n", none, "2 3", ""},
		{"other names", "p,q\n1,10\n", "r,s\n2,3\n", none, "2 3 named r|s", "by position"},
		{"prose in comments", "# my data\n1 2\n", "# more data\n3 4\n", none, "3 4 named more|data", ""},
		{"labels in one", "p,k\n1,5\n", "p\n2\n", dataset.Options{Label: "k"}, "2 named p", ""},
		{"LIBSVM base and width", "1 0:1 1:2 3:1\n", "1 1:3\n", none, "0 3 0 0 labelled 1", ""},
		{"LIBSVM beside a table", "1,2,3\n", "1 1:3\n", none, "3 0 0 labelled 1", "IndexBase(0)"},
		{"some other names", "p,q\n1,10\n", "q,r\n2,3\n", none, "", "no single column named p"},
		{"more names", "p\n1\n", "p,q\n2,3\n", none, "", "lacks 1 (q)"},
		{"other widths", "1,2\n", "1,2,3\n", none, "", "has 2 columns but"},
	} {
		t.Run(c.name, func(t *testing.T) {
			_, y, err := ReadPair(t.Context(), save(t, "x", c.first), save(t, "y", c.second), c.opts)
			outcome{c.matrix, c.says}.check(t, y, err)
		})
	}
}

// The options are those of the fit, and the layout goes through JSON as a model's does.
func TestReadLike(t *testing.T) {
	byName, last := dataset.Options{Label: "k"}, dataset.Options{Label: "2"}
	for _, c := range []matchCase{
		{"with labels", "a,k,b\n1,0,2\n", "b,id,a,k\n2,9,1,7\n4,9,3,\n", byName, "1 2; 3 4 named a|b labelled 7|", "1 (id)"},
		{"without labels", "a,k,b\n1,0,2\n", "b,a\n2,1\n", byName, "1 2 named a|b", ""},
		{"without a header", "a,k,b\n1,0,2\n", "5,1,6\n", byName, "5 6 labelled 1", ""},
		{"positions with labels", "1,2,0\n", "3,4,1\n", last, "3 4 labelled 1", ""},
		{"positions without labels", "1,2,0\n", "3,4\n", last, "3 4", ""},
		{"an index for a label", "1,2,0\n", ",a,b\n0,3,4\n", last, "3 4 named a|b", "row numbers"},
		{"picked", "0,1,2,3\n", "4,5,6,7\n", dataset.Options{Columns: "3,1", Label: "0"}, "7 5 labelled 4", ""},
		{"picked without labels", "0,1,2,3\n", "5,6,7\n", dataset.Options{Columns: "3,1", Label: "0"}, "7 5", ""},
		{"only the picked", "0,1,2,3\n", "7,5\n", dataset.Options{Columns: "3,1", Label: "0"}, "7 5", ""},
		{"LIBSVM", "1 0:1 2:1\n", "1 1:3\n", none, "0 3 0 labelled 1", ""},
		{"LIBSVM picked", "1 1:1 3:1\n", "1 2:3 9:1\n", dataset.Options{Columns: "1-2"}, "3 0 labelled 1", ""},
		{"a table for LIBSVM", "1 1:1 2:1\n", "3,4\n", none, "3 4", ""},
		{"a name lacking", "a,b\n1,2\n", "a,c\n1,2\n", none, "", "named b"},
		{"too many", "1,2\n", "1,2,3\n", none, "", "takes 2 columns, but the file has 3"},
		{"another base", "1 1:1\n", "1 0:1\n", none, "", "count from 1"},
		{"wider", "1 1:1\n", "1 1:1\n1 3:1\n", none, "", "line 2 has index 3"},
	} {
		t.Run(c.name, func(t *testing.T) {
			fitted, err := readText(t, c.first, c.opts)
			if err != nil {
				t.Fatal(err)
			}
			var like columns.Layout
			if saved, err := json.Marshal(fitted.Layout); err != nil || json.Unmarshal(saved, &like) != nil {
				t.Fatalf("the layout does not survive JSON: %s, %v", saved, err)
			}
			d, err := ReadLike(t.Context(), save(t, "new", c.second), like, none)
			outcome{c.matrix, c.says}.check(t, d, err)
		})
	}
}

func TestColumnsBeyondAWideModelAreLeftOut(t *testing.T) {
	for _, text := range []string{"1 3:5 2000000001:1\n", "1 3:5\n"} {
		d, err := ReadLike(t.Context(), save(t, "new", text), columns.Layout{Width: 2e9, Sparse: true, Base: 1}, dataset.Options{Columns: ":2000000000", Compressed: true})
		if err != nil || d.Rows.Cols != 2e9 || d.Rows.Entries() != 1 || d.Rows.At(0, 2) != 5 {
			t.Errorf("%q: got %v, %v", text, d, err)
		}
	}
}

func TestReadLikeBareLayouts(t *testing.T) {
	path := save(t, "new", "1 3:5\n")
	d, err := ReadLike(t.Context(), path, columns.Layout{Width: 2, Sparse: true, Base: 1, MayWiden: true}, none)
	outcome{"0 0 5 labelled 1", ""}.check(t, d, err)
}

func TestReadBeside(t *testing.T) {
	const points = "1\nNA\n3\n"
	for _, c := range []matchCase{
		{"a row for every row", points, "7\n8\n9\n", dropMissing, "7; 9", "the same 1 row"},
		{"a row for every point", points, "7\n9\n", dropMissing, "7; 9", ""},
		{"the same gap", points, "7\nNA\n9\n", dropMissing, "7; 9", "dropped 1 of 3"},
		{"another gap", points, "NA\n8\n9\n", dropMissing, "", "row 0, counting from 0, has a missing value"},
		{"too few", points, "7\n", dropMissing, "", "has 1 row, but it needs one for each of the 3"},
	} {
		t.Run(c.name, func(t *testing.T) {
			x, err := readText(t, c.first, c.opts)
			if err != nil {
				t.Fatal(err)
			}
			v, err := ReadBeside(t.Context(), save(t, "v", c.second), x, c.opts)
			outcome{c.matrix, c.says}.check(t, v, err)
		})
	}
}

func TestFilesThatCannotBeRead(t *testing.T) {
	for path, says := range map[string]string{
		filepath.Join(t.TempDir(), "absent.csv"): "absent.csv: ",
		t.TempDir():                              "directory",
		save(t, "x.npy", npyFile(1, "'<f8'", "False", "1000000, 1000000", 1.)): "holds only 8",
	} {
		d, err := Read(t.Context(), path, none)
		outcome{"", says}.check(t, d, err)
	}
}

func TestCancelEndsAWaitingRead(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	r, w := io.Pipe()
	defer w.Close()
	go func() {
		io.WriteString(w, "1,2\n")
		cancel()
	}()
	if _, err := Read(ctx, "-", dataset.Options{Stdin: r}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v, want context.Canceled", err)
	}
}
