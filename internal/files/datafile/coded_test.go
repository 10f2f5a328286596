package datafile

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/kexpr/kexpr/internal/files/columns"
	"github.com/kexpr/kexpr/internal/files/dataset"
)

type options = dataset.Options

func TestDates(t *testing.T) {
	for text, want := range map[string]string{
		"1970-01-01": "0", "2024-02-29": "19782", "1969-12-31": "-1", "1958-03": "-4324", "2024/3/1": "19783", "1600-01-01": "-135140",
		"2024-01-01T06:00": "19723.25", "2024-01-01 18:00:00": "19723.75", "2024-01-01T24:00:00Z": "19724", "2024-01-01 12:00:00 UTC": "19723.5",
		"2024-01-01T06:00:00+06:00": "19723", "2024-01-01T00:00-0130": "19723.0625", "20240101T120000Z": "19723.5",
		"1970-01-01T00:00:42.1875": "0.00048828125", "2020-W53-5": "18628", "2024-W01": "19723", "2024-060": "19782",
		"2023-02-29": "", "2024-13": "", "2023-366": "", "2021-W53": "", "2024-01-01T24:01": "", "2024-01-01T12:60": "", "20240101": "", "45292": "",
	} {
		d, err := readText(t, "t,n\n1970-01-02,1\n"+text+",2\n", options{Columns: "t"})
		if want == "" {
			outcome{"", `line 3, column 0 (t): "` + text + `" is not a date`}.check(t, d, err)
		} else {
			outcome{"1; " + want + " named t", "days since 1970"}.check(t, d, err)
		}
	}
}

const towns = "size,town\n1,Oslo\n2,Lima\n3,Oslo\n"

var codedTables = []readCase{
	{"dates left out", "date,n\n2024-01-01,1\n", none, "1 named n", "Columns(date,n)"},
	{"only a date is left", "date,n\n2024-01-01,1\n", options{Label: "n"}, "", "Columns(date)"},
	{"dates alone", "date\n1970-01-02\n1970-01-04\n", options{Columns: "date"}, "1; 3 named date", "days"},
	{"dates alone, unasked", "date\n1970-01-02\n1970-01-04\n", none, "", "name columns of dates"},
	{"times are no LIBSVM pairs", "1970-01-02 12:00\n1970-01-03 06:00\n", options{Columns: "0"}, "1.5; 2.25", "days"},
	{"a missing date", "t,n\nNaT,1\n1970-01-02,2\n,3\n", options{Columns: "t", DropMissing: true}, "1 named t", "dropped 2"},
	{"day or month", "d,n\n01/02/2024,1\n", options{Columns: "d"}, "", "day first in some countries"},
	{"a time alone", "d,n\n12:30,1\n", options{Columns: "d"}, "", "a time with no date"},
	{"truth", "a,b\n1.5,TRUE\n2,false\n3,1\n", options{Columns: "b,a"}, "1 1.5; 0 2; 1 3 named b|a", ""},
	{"truth and more", "a,b\n1,True\n2,maybe\n", options{Columns: "b"}, "", "neither True nor False"},
	{"text asked for", towns, options{Columns: "town"}, "", "OneHot"},
	{"one-hot", towns, options{OneHot: "town"}, "1 0 1; 2 1 0; 3 0 1 named size|town|town", "Lima, Oslo"},
	{"one-hot, placed", towns, options{OneHot: "1", Columns: "town,size"}, "0 1 1; 1 0 2; 0 1 3 named town|town|size", "Lima, Oslo"},
	{"one-hot beside the columns", towns, options{OneHot: "town", Columns: "size"}, "1 0 1; 2 1 0; 3 0 1 named size|town|town", "Lima, Oslo"},
	{"codes", towns, options{Categorical: "town"}, "1 1; 2 0; 3 1 named size|town", "0 is Lima, 1 is Oslo"},
	{"numbers by value", "k\n10\n9\n10.0\n", options{Categorical: "k"}, "1; 0; 1 named k", "0 is 9, 1 is 10"},
	{"nearly the same", "k,n\nOslo,1\noslo.,2\n", options{Categorical: "k"}, "0 1; 1 2 named k|n", `"Oslo" and "oslo." are different`},
	{"a dropped row's category", "n,k\n,a\n1,b\n2,\n", options{OneHot: "k", DropMissing: true}, "1 1 named n|k", "each of b"},
	{"both ways", towns, options{OneHot: "town", Categorical: "town"}, "", "in both"},
	{"the label", towns, options{OneHot: "town", Label: "town"}, "", "holds the labels"},
	{"with weights", towns, options{OneHot: "town", Weight: "size"}, "0 1; 1 0; 0 1 named town|town", "Lima"},
	{"only words", "Survey\n\ncap;kind\nflat;a\nbell;b\ncap;kind\n", options{Categorical: "cap", Label: "kind"}, "1; 0 named cap labelled a|b", "repeating the header"},
	{"only words, no header", "x,p\nb,p\n", options{Categorical: "0-1"}, "1 0; 0 0", "line 1 is read as a point"},
	{"in an array", npyFile(1, "'<f8'", "False", "2,", 7., 3.), options{OneHot: "0"}, "0 1; 1 0", "3, 7"},
	{"in LIBSVM's rows", "1 1:2\n", options{OneHot: "0"}, "", "no columns of categories"},
	{"NA in quotes", "a,k\n1,\"NA\"\n2,\"EU\"\n3,NA\n", options{Label: "k", DropMissing: true}, "1; 2 named a labelled NA|EU", "dropped 1"},
	{"NA as a category", "a,k\n1,\"NA\"\n2,\"EU\"\n", options{Categorical: "k"}, "1 1; 2 0 named a|k", "1 is NA"},
	{"NA among quoted numbers", "a,k\n\"1\",\"NA\"\n\"2\",\"5\"\n", options{Label: "k"}, "", "missing"},
	{"pandas' header", "0,1,2\n7,3,5\n", none, "0 1 2; 7 3 5", "Header"},
	{"pandas' header of two", "0,1\n17,3\n", none, "0 1; 17 3", "Header"},
}

func TestColumnsThatAreNoNumbers(t *testing.T) { runReadCases(t, codedTables) }

func TestTwoFilesShareTheirCoding(t *testing.T) {
	for _, c := range []matchCase{
		{"categories", "n,k\n1,c\n2,a\n", "k,n\nb,3\nc,4\n", options{OneHot: "k"}, "3 0 1 0; 4 0 0 1 named n|k|k|k", ""},
		{"truth for numbers", "a,b\n1,0\n", "a,b\n2,True\n", options{Columns: "a,b"}, "2 1 named a|b", ""},
		{"dates for numbers", "t\n2020\n", "t\n2020-01-01\n", options{Columns: "t"}, "", "is a date, but"},
		{"numbers for dates", "t\n2020-01-01\n", "t\n2020\n", options{Columns: "t"}, "", "is not a date"},
		{"a stated base", "# Column indices are zero-based\n1 2:1\n", "1 1:3\n", none, "0 3 0 labelled 1", ""},
		{"two stated bases", "# Column indices are zero-based\n1 1:1\n", "# Column indices are one-based\n1 1:3\n", none, "3 0 labelled 1", ""},
		{"a given base", "1,2,3\n", "1 1:3\n", options{IndexBase: new(0)}, "0 3 0 labelled 1", ""},
		{"a stated width", "1,2,3\n", coordinates + "1 2 1\n1 1 5\n", none, "", "has 3 columns but"},
	} {
		t.Run(c.name, func(t *testing.T) {
			_, y, err := ReadPair(t.Context(), save(t, "x", c.first), save(t, "y", c.second), c.opts)
			outcome{c.matrix, c.says}.check(t, y, err)
		})
	}
}

func TestModelsKeepTheirCoding(t *testing.T) {
	const towns = "size,town,price\n1,Oslo,5\n2,Lima,6\n"
	oneHot := options{OneHot: "town", Label: "price"}
	for _, c := range []matchCase{
		{"by name", towns, "town,size\nOslo,3\n", oneHot, "3 0 1 named size|town|town", ""},
		{"by position", towns, "3,Oslo,7\n", oneHot, "3 0 1 labelled 7", ""},
		{"by position, with no label", towns, "3,Lima\n", oneHot, "3 1 0", ""},
		{"unseen", towns, "town,size\nOslo,3\nRome,1\n", oneHot, "", `line 3, column 0 (town): the model has not seen the category "Rome"; it knows Lima, Oslo`},
		{"only words", "k\nb\na\n", "k\nb\n", options{Categorical: "k"}, "1 named k", ""},
		{"dates", "t,n\n1970-01-02,1\n", "t\n1970-01-03\n", options{Columns: "t"}, "2 named t", ""},
		{"numbers for dates", "t,n\n1970-01-02,1\n", "t\n45292\n", options{Columns: "t"}, "", "is not a date"},
		{"truth", "1,True\n", "2,False\n", options{Columns: "0,1"}, "2 0", ""},
		{"a stated base", "1,2,3\n", "# Column indices are zero-based\n0 1:1 2:2\n", none, "0 1 2 labelled 0", ""},
		{"a base in doubt", "1,2,3\n", "0 1:1 2:2\n", none, "1 2 0 labelled 0", "IndexBase(0)"},
		{"a base beyond doubt", "1,2,3\n", "0 3:2\n", none, "0 0 2 labelled 0", ""},
		{"index 0 for a table", "1,2,3\n", "0 0:2\n", none, "2 0 0 labelled 0", ""},
		{"Matrix Market", "1 0:1 2:1\n", coordinates + "1 2 1\n1 1 5\n", none, "5 0 0", ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			fitted, err := readText(t, c.first, c.opts)
			if err != nil {
				t.Fatal(err)
			}
			var kept columns.Layout
			if text, _ := json.Marshal(fitted.Layout); json.Unmarshal(text, &kept) != nil {
				t.Fatalf("cannot read %s", text)
			}
			d, err := ReadLike(t.Context(), save(t, "new", c.second), kept, none)
			outcome{c.matrix, c.says}.check(t, d, err)
		})
	}
}

func TestDamagedCodings(t *testing.T) {
	for _, coded := range []string{
		`{"at":0,"kind":"hashed"}`, `{"at":0,"kind":"one-hot"}`, `{"at":1,"kind":"one-hot","categories":["a","b"]}`, `{"at":-1,"kind":"date"}`,
		`{"at":1,"kind":"date"},{"at":0,"kind":"date"}`, `{"at":0,"kind":"categorical","categories":["a","a"]}`,
	} {
		var l columns.Layout
		if err := json.Unmarshal([]byte(`{"width":2,"coded":[`+coded+`]}`), &l); err != nil || l.Check() == nil {
			t.Errorf("%s passes (%v)", coded, err)
		}
	}
}

// The names are indexed once, not for each that is looked up.
func TestManyNamesCostLittle(t *testing.T) {
	names := make([]string, 2000)
	for i := range names {
		names[i] = fmt.Sprint("c", i)
	}
	list := strings.Join(names, ",")
	allocations := testing.AllocsPerRun(1, func() {
		if d, err := readText(t, list+"\n"+strings.Repeat("1,", len(names))+"\n", options{Columns: list}); err != nil || d.Width != len(names) {
			t.Fatal(err)
		}
	})
	if perName := allocations / float64(len(names)); perName > 40 {
		t.Errorf("%.0f allocations for each name", perName)
	}
}
