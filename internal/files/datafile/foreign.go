package datafile

import (
	"errors"
	"regexp"
)

// foreignTexts are formats that hold rows of numbers and are no table of points.
// Each is known by a line that starts with what no table's row does.
var foreignTexts = []struct {
	start  *regexp.Regexp
	advice string
}{
	{regexp.MustCompile(`^\s*(\{\s*("[^"]*"\s*:|\n)|\[\s*[\[{]|\[\s*\n)`), "JSON or a printed array; save it as CSV or .npy"},
	{regexp.MustCompile(`(?i)^\s*<(\?xml|!doctype|html|table)\b`), "XML or HTML; save the table as CSV"},
	{regexp.MustCompile(`^svm_type |^solver_type `), "a LIBSVM or LIBLINEAR model, not points"},
	{regexp.MustCompile(`(?i)^\s*ncols\s+\d+\s*\n\s*nrows\s`), "an ESRI ASCII grid; save its cells as rows of x, y and value"},
	{regexp.MustCompile(`^DSAA\s*\n`), "a Surfer grid; save its cells as rows of x, y and value"},
	{regexp.MustCompile(`^ply\s*\nformat `), "a PLY mesh; save its vertices as CSV"},
	{regexp.MustCompile(`^[CN]?OFF\s+(#.*\s+)*\d+ +\d+ +\d+\s`), "an OFF mesh; save its vertices as CSV"},
	{regexp.MustCompile(`(?m)^v +[-\d.].*\n(.*\n)*(f +\d+\S* +\d+\S* +\d|v[nt] +[-\d.])`), "a Wavefront OBJ mesh; save its vertices as CSV"},
	{regexp.MustCompile(`^solid\b.*\n\s*facet `), "an STL mesh; save its vertices as CSV"},
	{regexp.MustCompile(`(?m)^FIELDS .*\nSIZE `), "a PCD point cloud; save its points as CSV"},
	{regexp.MustCompile(`^# vtk DataFile`), "a VTK file; save its points as CSV"},
	{regexp.MustCompile(`^P[1-3]\s*\n(#.*\n)*\d+ +\d+\s*\n`), "a Netpbm picture; save its pixels as CSV or .npy"},
	{regexp.MustCompile(`(?m)^~V.*\n(#.*\n)*\s*VERS\s*\.`), "a LAS well log; save its curves as CSV"},
	{regexp.MustCompile(`(?m)^(NODE_COORD|EDGE_WEIGHT)_SECTION`), "a TSPLIB problem; save its coordinates as CSV"},
	{regexp.MustCompile(`(?m)^# (type: (sparse|diagonal|permutation)|ndims:)|^# name: (.*\n)+# name: `), "Octave's text for something else than one full matrix; save that with csvwrite"},
	{regexp.MustCompile(`^(.*\n){2}[RPCIrpci][SUHZRsuhzr][AEae] +\d+ +\d+ +\d+.*\n\s*\(\d+[Ii]`), "a Harwell-Boeing matrix; save it as Matrix Market"},
	{regexp.MustCompile(`(?im)^@(problemName|timeStamps|univariate) `), "a .ts file of time series; save it as CSV or ARFF"},
	{regexp.MustCompile(`^[-+\d. ]*('\S*)? ?\|\w* +[\w.]+:[-\d.]+\s`), "in Vowpal Wabbit's format; save it in LIBSVM's"},
	{regexp.MustCompile(`(?m)^(ATOM  |HETATM)[ \d]{5} `), "a PDB structure; save its coordinates as CSV"},
}

// checkForeign refuses such a format by name.
func checkForeign(sample [][]byte) error {
	const enough, ofEachLine = 4 << 10, 200
	var head []byte
	for _, line := range sample {
		if head = append(append(head, line[:min(len(line), ofEachLine)]...), '\n'); len(head) > enough {
			break
		}
	}
	for _, format := range foreignTexts {
		if format.start.Match(head) {
			return errors.New("the file is " + format.advice)
		}
	}
	return nil
}
