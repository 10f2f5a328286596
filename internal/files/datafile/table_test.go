package datafile

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"

	"github.com/kexpr/kexpr/internal/files/dataset"
	"github.com/kexpr/kexpr/internal/files/scan"
)

func readText(t testing.TB, content string, opts dataset.Options) (*dataset.Data, error) {
	opts.Stdin = strings.NewReader(content)
	return Read(t.Context(), "-", opts)
}

// show writes a matrix as "1 2; 3 4", and then its names and labels.
func show(d *dataset.Data) string {
	var rows []string
	for i := range d.X.RawMatrix().Rows {
		rows = append(rows, strings.Trim(fmt.Sprint(d.X.RawRowView(i)), "[]"))
	}
	text := strings.Join(rows, "; ")
	if d.Names != nil {
		text += " named " + strings.Join(d.Names, "|")
	}
	if d.Labels != nil {
		text += " labelled " + strings.Join(d.Labels, "|")
	}
	return text
}

// An outcome is a matrix as show writes it, with what the notes must say. If
// there is no matrix, it is what the error must say.
type outcome struct{ matrix, says string }

func (want outcome) check(t *testing.T, d *dataset.Data, err error) {
	t.Helper()
	switch {
	case err != nil && (want.matrix != "" || !strings.Contains(err.Error(), want.says)):
		t.Errorf("got the error %q, want %+v", err, want)
	case err != nil:
	case show(d) != want.matrix:
		t.Errorf("got %q with notes %q, want %+v", show(d), d.Notes, want)
	case !strings.Contains(fmt.Sprint(d.Notes), want.says), want.says == "" && len(d.Notes) > 0:
		t.Errorf("got the notes %q, want %q", d.Notes, want.says)
	}
}

type readCase struct {
	name, content string
	opts          dataset.Options
	matrix, says  string
}

func runReadCases(t *testing.T, cases []readCase) {
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			d, err := readText(t, c.content, c.opts)
			outcome{c.matrix, c.says}.check(t, d, err)
		})
	}
}

func encode(e encoding.Encoding, text string) string {
	encoded, _ := e.NewEncoder().String(text)
	return encoded
}

func compress(text string) string {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	w.Write([]byte(text))
	w.Close()
	return packed.String()
}

const (
	plain = "1.5 2 -3; 0.25 0 4"
	named = plain + " named a|b|c"
)

var (
	none        dataset.Options
	dropMissing = dataset.Options{DropMissing: true}
	utf16LE     = unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)
)

var ordinaryTables = []readCase{
	{"clean", "1.5,2,-3\n0.25,0,4\n", none, plain, ""},
	{"BOM and CRLF", "\ufeffa,b,c\r\n1.5,2,-3\r\n0.25,0,4\r\n", none, named, ""},
	{"BOM and no header", "\ufeff1.5,2,-3\n0.25,0,4", none, plain, ""},
	{"CR and Ctrl-Z", "a,b,c\r1.5,2,-3\r0.25,0,4\r\x1a", none, named, ""},
	{"semicolons", "a;b;c\n1,5;2;-3\n0,25;0;4\n", none, named, ""},
	{"semicolons and no header", "1,5;2;-3\n0,25;0;4\n", none, plain, ""},
	{"tabs and decimal commas", "1,5\t2\t-3\n0,25\t0\t4\n", none, plain, ""},
	{"spaces and decimal commas", "1,5 2 -3\n0,25 0 4\n", none, plain, ""},
	{"quoted decimal commas", "\"1,5\",2,-3\n\"0,25\",0,4\n", none, plain, ""},
	{"bars", "a|b|c\n1.5|2|-3\n0.25|0|4\n", none, named, ""},
	{"aligned", "  a     b  c\n  1.5   2\t-3 \n  0.25  0  4 # last\n", none, named, ""},
	{"padded", "a, b, c\n1.5 , 2, \"-3\"\n0.25,\t0,\u00a04\n", none, named, ""},
	{"all quoted", "\"1.5\",\"2\",\"-3\"\n\"0.25\",\"0\",\"4\"\n", none, plain, ""},
	{"savetxt", "# a b c\n1.500000e+00 2.000000e+00 -3.000000e+00\n2.5e-01   0 4\n", none, named, ""},
	{"savetxt with --header", "# a b c\n1.5 2 -3\n.25 0 4\n", dataset.Options{Header: dataset.HasHeader}, named, ""},
	{"Fortran", "0.15D+01 2. -3\n.25 0 +4\n", none, plain, ""},
	{"typographic", "1.5,２,−3\n0.25,0,4\n", none, plain, ""},
	{"trailing separators", "a,b,c,\n1.5,2,-3,\n0.25,0,4,\n,,,\n", none, named, ""},
	{"some trailing separators", "1.5,2,-3,\n0.25,0,4\n", none, plain, ""},
	{"sep line", "sep=;\na;b;c\n1.5;2;-3\n0.25;0;4\n", none, named, ""},
	{"code fence", "```csv\n1.5,2,-3\n0.25,0,4\n```\n", none, plain, ""},
	{"UTF-16", encode(utf16LE, "é\tb\r\n1\t2\r\n"), none, "1 2 named é|b", ""},
	{"UTF-16 with no mark", encode(unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM), "1,2\n"), none, "1 2", ""},
	{"UTF-32", encode(utf32.UTF32(utf32.LittleEndian, utf32.UseBOM), "1,2\n"), none, "1 2", ""},
	{"Windows-1252", encode(charmap.Windows1252, "€;größe\n1\u00a0234,5;–2\n"), none, "1234.5 -2 named €|größe", ""},
	{"gzip", compress("1.5,2,-3\n0.25,0,4\n"), none, plain, ""},
	{"gzipped UTF-16", compress(encode(utf16LE, "1,2\n")), none, "1 2", ""},
	{"packed dates", "day,n\n20240229,1\n20240301,2\n", none, "2.0240229e+07 1; 2.0240301e+07 2 named day|n", "write 20240229 as 2024-02-29"},
	{"one value", "7", none, "7", ""},
	{"one column", "body mass\n1\n\n2\n", none, "1; 2 named body mass", ""},
	{"one column of decimal commas", "a\n1,5\n2\n", dataset.Options{Decimal: ","}, "1.5; 2 named a", ""},
	{"thousands commas", "\"1,234.5\",1\n\"25,000\",2\n", none, "1234.5 1; 25000 2", ""},
	{"thousands points", "1.234,5;1\n25.000;2\n", none, "1234.5 1; 25000 2", ""},
	{"thousands by flag", "\"25,000\",2\n", dataset.Options{Decimal: "point"}, "25000 2", ""},
	{"three decimals and semicolons", "1,250;2\n", none, "1.25 2", "1,250 is read as a decimal mark"},
	{"own delimiter", "1:2\n3:4\n", dataset.Options{Delimiter: ":"}, "1 2; 3 4", ""},

	{"title", "Readings, March\n\na,b,c\n1.5,2,-3\n,,\n0.25,0,4\n\n", none, named, "skipped line 1"},
	{"title that touches", "Readings, March 2024\na,b\n1,2\n", none, "1 2 named a|b", "skipped line 1"},
	{"title with a number", "Report 2024\n1.5,2,-3\n0.25,0,4\n", none, plain, "skipped line 1"},
	{"padded title", "Report,,\nRows,2,\n,,\n1.5,2,-3\n0.25,0,4\n", none, plain, "skipped lines 1, 2"},
	{"properties", "Rows,2\nUser,me\na,b,c\n1.5,2,-3\n0.25,0,4\n", none, named, "skipped lines 1, 2"},
	{"units", "a,b,c\nm,kg,(m/s)\n1.5,2,-3\n0.25,0,4\n", none, named, "skipped line 2"},
	{"groups", "size,,other\na,b,c\n1.5,2,-3\n0.25,0,4\n", none, named, "skipped line 1"},
	{"joined files", "a,b,c\n1.5,2,-3\n\ufeffa,b,c\n0.25,0,4\n", none, named, "line 3 for repeating the header"},
	{"a row commented out", "1.5,2,-3\n#7,8,9\n# remark\n0.25,0,4\n", none, plain, "line 2 for starting with #"},
	{"a column named #", "#,a\n1,2\n", none, "1 2 named #|a", ""},
	{"pandas index", ",a,b,c\n7,1.5,2,-3\n1,0.25,0,4\n", none, named, "row numbers"},
	{"pandas index, saved twice", "Unnamed: 0,a\n0,5\n", none, "5 named a", "row numbers"},
	{"pandas with no names", ",0,1,2\n0,1.5,2,-3\n1,0.25,0,4\n", none, plain + " named 0|1|2", "row numbers"},
	{"pandas with no names or index", "0,1\n.5,.5\n.5,.5\n.5,.5\n", none, "0 1; 0.5 0.5; 0.5 0.5; 0.5 0.5", "option Header"},
	{"write.csv", "\"\",\"a\",\"b\",\"c\"\n\"1\",1.5,2,-3\n\"2\",0.25,0,4\n", none, named, "row numbers"},
	{"write.table", "\"a\" \"b\" \"c\"\n\"1\" 1.5 2 -3\n\"2\" 0.25 0 4\n", none, named, "row numbers"},
	{"write.table without quotes", "a b c\n1 1.5 2 -3\n2 0.25 0 4\n", none, named, "row numbers"},
	{"unnamed values", ",a\n0.5,1\n", none, "0.5 1 named |a", "has no name"},
	{"quoted numbers as names", "\"400\",\"410\"\n1,2\n", none, "1 2 named 400|410", ""},
	{"numbers as names", "id,2019\n1,2\n", dataset.Options{Header: dataset.HasHeader}, "1 2 named id|2019", ""},
	{"text", "a,kind,b,c\n1.5,cat,2,-3\n0.25,dog,0,4\n", none, named, "1 (kind)"},
	{"text and no header", "cat,1.5,2,-3\ndog,0.25,0,4\n", none, plain, "1 column of text"},
	{"text with numbers and breaks", "1,room 12 34,2\n3,\"a;\n\"\"b\"\", 5\",4\n", none, "1 2; 3 4", "1 column of text"},
	{"dates", "day,t,v\n2024-01-02,12:30,1\n2024-01-03,12:45,2\n", none, "1; 2 named v", "0 (day), 1 (t)"},
	{"a name that is a number", "film,v\nUp,1\n1917,2\nJaws,3\nRan,4\nIt,5\n", none, "1; 2; 3; 4; 5 named v", "0 (film)"},
	{"a class called total", "k,v\na,1\nb,2\ntotal,7\n", none, "1; 2; 7 named v", "0 (k)"},

	{"dropped", "a,b\n1,2\nNA,3\n4,\n5,6\n", dropMissing, "1 2; 5 6 named a|b", "dropped 2 of 4 rows"},
	{"dropped from the start", "#N/A,1\n2,3\n", dropMissing, "2 3", "dropped 1 of 2"},
	{"dropped from one column", "a\n1\n\"\"\n", dropMissing, "1 named a", "dropped 1 of 2"},
	{"missing where unused", "a,b\n1,\n2,3\n", dataset.Options{Columns: "a"}, "1; 2 named a", ""},
	{"columns", "a,b,c,d\n0,1,2,3\n", dataset.Options{Columns: "D, 0,b-c"}, "3 0 1 2 named d|a|b|c", ""},
	{"ranges", "0,1,2,3\n", dataset.Options{Columns: "1-2,:1,2:4,3-,3:"}, "1 2 0 2 3 3 3", ""},
	{"awkward names", "a-b,\"x, y\",0\n1,2,3\n", dataset.Options{Columns: `"x, y",a-b,0`, Header: dataset.HasHeader}, "2 1 3 named x, y|a-b|0", ""},
	{"labels", "k,v\ncafe\u0301,1\n café ,2\n+1,3\n−1,4\n", dataset.Options{Label: "k"}, "1; 2; 3; 4 named v labelled café|café|+1|-1", ""},
	{"labels with decimal commas", "1;2,5\n2;3\n", dataset.Options{Label: "1"}, "1; 2 labelled 2.5|3", ""},
	{"a missing label", "1,a\n2,\n", dataset.Options{Label: "1", DropMissing: true}, "1 labelled a", "dropped 1 of 2"},
}

var faultyTables = []readCase{
	{"empty", "", none, "", "standard input: the file has no rows"},
	{"header only", "a,b\n", none, "", "no rows"},
	{"typo", "a,b\n1,2\n3,1O\n5,6\n", none, "", `line 3, column 1 (b): "1O" is not a number`},
	{"typo in the first row", "1,x\n3,4\n5,6\n", none, "", `line 1, column 1: "x"`},
	{"typo in the first cell", "x,2\n3,4\n5,6\n", none, "", `line 1, column 0: "x"`},
	{"typo in the first cell of three", "x,2,3\n3,4,5\n", none, "", `line 1, column 0: "x"`},
	{"typo atop one column", "1O\n2\n3\n", none, "", `line 1, column 0: "1O"`},
	{"word under a header", "a\noops\n1\n2\n", none, "", `line 2, column 0 (a): "oops"`},
	{"word beside text", "k,v\ncat,oops\ndog,1\nemu,2\n", none, "", `line 2, column 1 (v): "oops"`},
	{"word beside a class", "cat,oops\ndog,1\ncat,2\n", none, "", `line 1, column 1: "oops"`},
	{"words under a header", "a,b\nlost,lost\n1,2\n", none, "", `line 2, column 0 (a): "lost"`},
	{"dashes under a header", "a,b\n-,-\n1,2\n", none, "", "if the line holds units"},
	{"spreadsheet errors", "#DIV/0!,#DIV/0!\n1,2\n", none, "", `line 1, column 0: "#DIV/0!"`},
	{"typo far down", strings.Repeat("1,2\n", 2*scan.SampleLines) + "3,x\n", none, "", `line 20001, column 1: "x"`},
	{"numbers far down", strings.Repeat("1,,2\n", scan.SampleLines) + "3,4,5\n", none, "", "column 1 is empty until line 10001"},
	{"Go's spellings", "1,2\n0x10,1_000\n", none, "", `"0x10" is not a number`},
	{"infinite", "1,2\n1e999,3\n", none, "", `"1e999" is not a finite number`},
	{"missing", "date,co2\n1,2\n\n3,\n", none, "", "line 4, column 1 (co2): the value is missing; the option DropMissing"},
	{"missing in the first row", "1,\n3,4\n", none, "", "line 1, column 1: the value is missing"},
	{"all dropped", "1,NA\nNA,2\n", dropMissing, "", "every row has a missing value"},
	{"a word is not missing", "1,2\nNA,x\n3,4\n", dropMissing, "", `"x" is not a number`},
	{"short row", "1,2\n3,4\n5\n6,7\n", none, "", "line 3 has 1 cell, but the table has 2 columns"},
	{"short first row", "5\n1,2\n3,4\n", none, "", "line 1 has 1 cell"},
	{"short first row with text", "1,a\n1,b,2\n3,c,4\n", none, "", "line 1 has 2 cells"},
	{"long row", "1,2\n3,4,5\n6,7\n", none, "", "line 2 has 3 cells"},
	{"short header", "a,b,c\n1958-03,1,2,3\n1958-04,4,5,6\n", none, "", "line 1 has 3 names, but line 2 has 4 cells"},
	{"footer", "1,2\n3,4\nSource: us\n", none, "", "start its line with #"},
	{"totals", "k,v\na,1\nb,2\nTotal,3\n", none, "", "line 4 holds the totals"},
	{"currency", "a,b\n1,$2.50\n2,$3\n", none, "", `"$2.50" is not a plain number`},
	{"a printed array", "[[1 2 3]\n [4 5 6]]\n", none, "", "JSON or a printed array"},
	{"percentages", "a,b\n1,12%\n2,3 %\n", none, "", `"12%" is not a plain number`},
	{"thousands or decimals", "\"1,234\",1\n", none, "", "option Decimal"},
	{"both decimal marks", "1,5;2.5\n1,5;2\n", none, "", `"2.5" has a decimal point`},
	{"one name over decimal commas", "a\n1,5\n2,25\n", none, "", "option Decimal(comma)"},
	{"one column or two", "1,5\n2,05\n", none, "", "2,05 may be one number or two"},
	{"some decimal commas", "1,5\n2\n", none, "", "option Decimal(comma)"},
	{"years", "land,2019,2020\nPeru,1.5,2\n", none, "", "option Header"},
	{"--no-header", "a,b\n1,2\n", dataset.Options{Header: dataset.NoHeader}, "", `"a" is not a number`},
	{"open quote", "1,a\n2,\"b\n3,c\n", none, "", "line 2: a quote is opened"},
	{"stray quotes", "1,\"a\n2,b\n3,\"c\n4,d\n", none, "", "line 1: a quote is opened"},
	{"cut-off gzip", compress("1,2\n3,4\n")[:25], none, "", "gzip data is damaged"},
	{"workbook", "PK\x03\x04...", none, "", ".xlsx"},
	{"binary", "\x7fELF\x02\x01\x01", none, "", "binary"},
	{"unknown name", "a,b\n1,2\n", dataset.Options{Columns: "c"}, "", `no column "c"; the columns are 0 (a), 1 (b)`},
	{"repeated name", "a,a\n1,2\n", dataset.Options{Columns: "a"}, "", "several columns"},
	{"position too large", "1,2\n", dataset.Options{Columns: "0-2"}, "", "no column 2"},
	{"empty range", "1,2\n", dataset.Options{Columns: "1:1"}, "", "holds no column"},
	{"text by name", "a,k\n1,cat\n", dataset.Options{Columns: "k"}, "", `"cat" is not a number`},
	{"only a label", "1\n", dataset.Options{Label: "0"}, "", "no column of numbers is left"},
	{"bad delimiter", "1\n", dataset.Options{Delimiter: "ab"}, "", "option Delimiter"},
	{"bad decimal", "1\n", dataset.Options{Decimal: ";"}, "", "option Decimal"},
}

func TestOrdinaryTables(t *testing.T) { runReadCases(t, ordinaryTables) }
func TestFaultyTables(t *testing.T)   { runReadCases(t, faultyTables) }

func TestRowsKeepTheirPlaces(t *testing.T) {
	d, err := readText(t, "a,k\n1,\"x\ny\"\nNA,x\n\n2,x\n3,x\nNA,x\n", dropMissing)
	if err != nil {
		t.Fatal(err)
	}
	got := []string{d.Where(0), d.Where(1), d.Where(2), fmt.Sprint(d.Dropped)}
	want := []string{"standard input line 2", "standard input line 6", "standard input line 7", "[1 4]"}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestDecodeText(t *testing.T) {
	const want = "# é\nx\n"
	for _, content := range []string{want, "\ufeff# é\r\nx\r\n", "# \xe9\rx\r", encode(utf16LE, want)} {
		if got := scan.DecodeText([]byte(content)); got != want {
			t.Errorf("DecodeText(%q) = %q", content, got)
		}
	}
}
