package datafile

import (
	"strings"
	"testing"
)

const coordinates = "%%MatrixMarket matrix coordinate real general\n"

func banner(words string) string { return "%%MatrixMarket matrix " + words + "\n" }

var marketFiles = []readCase{
	{"coordinates", coordinates + "% remark\n\n3 3 4\n3 1 2\n1 2 -1.5E0\n1 1 1\n3 1 1\n", none, "1 -1.5 0; 0 0 0; 3 0 0", ""},
	{"symmetric", banner("coordinate integer symmetric") + "2 2 2\n1 1 4\n2 1 3\n", none, "4 3; 3 0", ""},
	{"skew", banner("coordinate real skew-symmetric") + "2 2 1\n2 1 3\n", none, "0 -3; 3 0", ""},
	{"pattern", banner("Coordinate Pattern General") + "1 2 1\n1 2\n", none, "0 1", ""},
	{"no entries", coordinates + "1 2 0\n", none, "0 0", ""},
	{"array", banner("array real general") + "2 3\n1\n2\n3\n4\n5\n6\n", none, "1 3 5; 2 4 6", ""},
	{"symmetric array", banner("array real symmetric") + "3 3\n1\n2\n3\n4\n5\n6\n", none, "1 2 3; 2 4 5; 3 5 6", ""},
	{"skew array", banner("array real skew-symmetric") + "3 3\n1\n2\n3\n", none, "0 -1 -2; 1 0 -3; 2 3 0", ""},
	{"columns", coordinates + "1 3 2\n1 1 5\n1 3 6\n", options{Columns: "2,0"}, "6 5", ""},
	{"labels", coordinates + "2 2 2\n1 1 5\n2 2 6\n", options{Label: "0"}, "0; 6 labelled 5|0", ""},
	{"missing", coordinates + "2 1 2\n1 1 nan\n2 1 6\n", options{DropMissing: true}, "6", "dropped 1"},
	{"pasted", strings.ReplaceAll(coordinates+"1 2 1\n1 2 5\n", " ", "\u00a0"), none, "0 5", ""},
	{"complex", banner("coordinate complex general") + "1 1 1\n1 1 1 2\n", none, "", "complex numbers"},
	{"a damaged banner", "%%MatrixMarket, matrix\n1 1 1\n1 1 1\n", none, "", "banner must be like"},
	{"cut off", coordinates + "2 2 2\n1 1 1\n", none, "", "promises 2 entries, but ends after 1"},
	{"too long", coordinates + "2 2 1\n1 1 1\n2 2 1\n", none, "", "line 4"},
	{"from 0", coordinates + "2 2 1\n0 1 1\n", none, "", "counts from 1"},
	{"both triangles", banner("coordinate real symmetric") + "2 2 2\n1 2 1\n2 1 1\n", none, "", "has both"},
	{"too large", banner("array real general") + "2000000000 2000000000\n1\n", none, "", "of memory"},
}

func TestMatrixMarket(t *testing.T) { runReadCases(t, marketFiles) }

const arffHead = "% plants\n@RELATION 'a b'\n@ATTRIBUTE 'leaf, width' NUMERIC\n@attribute h real % tall\n@attribute kind{ NA, 'b\\'s', c }\n@DATA\n"

var arffFiles = []readCase{
	{"dense", arffHead + "1.5, 2,NA % first\n%\n0.5\t4\tc\n", none, "1.5 2; 0.5 4 named leaf, width|h", "OneHot(kind)"},
	{"labels", arffHead + "1,2,NA\n3,4,'b\\'s'\n5,6,?\n?,8,c\n", options{Label: "kind", DropMissing: true}, "1 2; 3 4 named leaf, width|h labelled NA|b's", "dropped 2"},
	{"declared categories", arffHead + "1,2,c\n", options{Columns: "h", OneHot: "kind"}, "2 0 0 1 named h|kind|kind|kind", "NA, b's, c"},
	{"sparse", arffHead + "{1 4, 2 c}\n{}\n{0 1.5}\n", options{Label: "kind"}, "0 4; 0 0; 1.5 0 named leaf, width|h labelled c|NA|NA", ""},
	{"nominal numbers", "@relation r\n@attribute a real\n@attribute k {0,1}\n@data\n5,1\n", none, "5 named a", "1 (k)"},
	{"dates", "@relation r\n@attribute t date \"yyyy-MM-dd HH:mm\"\n@data\n\"1970-01-02 12:00\"\n", options{Columns: "t"}, "1.5 named t", "days"},
	{"days first", "@relation r\n@attribute t date yyyy-dd-MM\n@data\n1970-01-02\n", options{Columns: "t"}, "", "is not a number"},
	{"KEEL", "@relation r\n@attribute a real [0, 9]\n@inputs a\n@data\n5\n", none, "5 named a", ""},
	{"a short row", arffHead + "1,2\n", none, "", "line 7: the row has 2 values, but there are 3"},
	{"weights", arffHead + "1,2,c,{5}\n", none, "", "has a weight"},
	{"an index too large", arffHead + "{3 1}\n", none, "", "not an index from 0 to 2"},
	{"relational", "@relation r\n@attribute bag relational\n", none, "", "relational attribute"},
	{"no data", "@relation r\n@attribute a real\n", none, "", "no @data"},
}

func TestARFF(t *testing.T) { runReadCases(t, arffFiles) }

var otherFiles = []readCase{
	{"GSLIB", "Wells 2\n3\nX location\nY\nGrade 1\n1 2 3\n4 5 6\n", none, "1 2 3; 4 5 6 named X location|Y|Grade 1", "GSLIB"},
	{"a GSLIB grid", "Realizations\n1 2 1 1\nvalue\n0.5\n-999\n", options{DropMissing: true}, "0.5 named value", "dropped 1"},
	{"no GSLIB", "value\n1\noops\n2\n3\n", none, "", "oops"},
	{"multi-label", "0,2 1:1\n 2:3\n1 1:2\n", none, "1 0; 0 3; 2 0", ""},
	{"index 0 against the flag", "1 0:1\n", options{IndexBase: new(1)}, "", "line 1 has index 0"},
	{"ESRI", "ncols 2\nnrows 2\ncellsize 1\n1 2\n3 4\n", none, "", "ESRI"},
	{"PLY", "ply\nformat ascii 1.0\nend_header\n0 0 1\n", none, "", "PLY"},
	{"OFF", "OFF\n3 1 0\n0 0 1\n", none, "", "OFF"},
	{"OBJ", "v 0 0 1\nv 1 0 0\nv 0 1 0\nf 1 2 3\n", none, "", "OBJ"},
	{"Octave", "# name: a\n# type: sparse matrix\n1 1 5\n2 2 6\n", none, "", "Octave"},
	{"a full matrix of Octave", "# name: a\n# type: matrix\n# rows: 1\n# columns: 3\n 1 1 5\n", none, "1 1 5", ""},
	{"JSON lines", "{\"a\": 1, \"b\": 2}\n", none, "", "JSON"},
	{"Vowpal Wabbit", "1 |f a:1 b:2\n", none, "", "Vowpal"},
	{"a model", "svm_type c_svc\nrho 1\nSV\n1 1:2\n-1 1:3\n1 1:4\n-1 1:5\n", none, "", "model, not points"},
}

func TestOtherFormats(t *testing.T) { runReadCases(t, otherFiles) }

func TestThinFilesStayCompressed(t *testing.T) {
	for _, content := range []string{
		"1 100000000:2\n", coordinates + "1 100000000 1\n1 100000000 2\n",
		"@relation r\n" + strings.Repeat("@attribute a real\n", 200) + "@data\n{199 2}\n",
	} {
		d, err := readText(t, content, options{Compressed: true})
		if err != nil || d.X != nil || d.Rows.Entries() != 1 || d.Points().At(0, d.Width-1) != 2 {
			t.Errorf("%.40q: got %+v, %v", content, d, err)
		}
	}
}
