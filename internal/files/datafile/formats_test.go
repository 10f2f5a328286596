package datafile

import (
	"encoding/binary"
	"fmt"
	"math"
	"testing"

	"github.com/kexpr/kexpr/internal/files/dataset"
	"github.com/kexpr/kexpr/internal/files/npy"
)

var sparseFiles = []readCase{
	{"comments and order", "# top\n+1 1:1.5 2:2 3:-3 # note\n-1 3:4 1:0.25#x\n", none, plain + " labelled +1|-1", ""},
	{"base 0 and qid", "2 qid:7 0:1\r\n\r\n3\tqid:8\t2:5\r\n", none, "1 0 0; 0 0 5 labelled 2|3", ""},
	{"a label only", "1\n-1\n1 2:3\n", none, "0 0; 0 0; 0 3 labelled 1|-1|1", ""},
	{"text labels", "cat 1:2\ndog 2:3\n", none, "2 0; 0 3 labelled cat|dog", ""},
	{"no labels", "1:2 2:3\n2:4\n", none, "2 3; 0 4", ""},
	{"typographic", "−1\u00a01:−2\n1 1:3\n1 1:4\n", none, "-2; 3; 4 labelled -1|1|1", ""},
	{"UTF-16", encode(utf16LE, "1 1:2\r\n"), none, "2 labelled 1", ""},
	{"columns", "1 1:1 2:2 3:3\n", dataset.Options{Columns: "2,0"}, "3 1 labelled 1", ""},
	{"dropped", "1 1:nan\n2 1:3\n", dropMissing, "3 labelled 2", "dropped 1 of 2"},
	{"times are no pairs", "2024-01-02 12:30,5\n2024-01-03 12:30,6\n", none, "5; 6", "text"},

	{"missing", "1 1:2\n1 1:nan\n", none, "", "line 2: index 1: the value is missing"},
	{"typo", "1 1:2 2:1O\n", none, "", `line 1: index 2: "1O"`},
	{"decimal comma", "1 1:0,5\n", none, "", `"0,5"`},
	{"cut off", "1 1:2\n1 1:", none, "", `line 2: "1:" is not`},
	{"no index", "1 1:2 3\n", none, "", `"3" is not LIBSVM's`},
	{"negative index", "1 -1:2\n", none, "", `"-1:2"`},
	{"repeated index", "1 2:1 1:1 2:3\n", none, "", "index 2 comes twice"},
	{"title", "Hearts\n1 1:2\n", none, "", "if it is a title"},
	{"one label lacking", "1 1:2\n1:3 2:4\n", none, "2 0; 3 4", ""},
	{"too wide", "1 1:1\n1 2000000000:1\n", none, "", "2×2000000000 would take 32.0 GB"},
	{"far too wide", "1 99999999999:1\n", none, "", "too wide"},
}

func TestLIBSVM(t *testing.T) { runReadCases(t, sparseFiles) }

// npyFile builds a file of version major, with values in the byte order of dtype.
func npyFile[T any](major byte, dtype, fortran, shape string, values ...T) string {
	header := fmt.Sprintf("{'descr': %s, 'fortran_order': %s, 'shape': (%s), }\n", dtype, fortran, shape)
	file := binary.LittleEndian.AppendUint32(append([]byte(npy.Magic), major, 0), uint32(len(header)))
	if major == 1 {
		file = file[:len(file)-2]
	}
	var order binary.ByteOrder = binary.LittleEndian
	if dtype[1] == '>' {
		order = binary.BigEndian
	}
	file, _ = binary.Append(append(file, header...), order, values)
	return string(file)
}

var arrays = []readCase{
	{"float64", npyFile(1, "'<f8'", "False", "2, 3", 1.5, 2, -3, 0.25, 0, 4), none, plain, ""},
	{"Fortran, big-endian, version 2", npyFile[float32](2, "'>f4'", "True", "2, 3", 1.5, 0.25, 2, 0, -3, 4), none, plain, ""},
	{"float16, version 3", npyFile[uint16](3, "'<f2'", "False", "3,", 0x3e00, 0xc200, 1), none, "1.5; -3; 5.960464477539063e-08", ""},
	{"int8", npyFile[int8](1, "'|i1'", "False", "1,", -3), none, "-3", ""},
	{"int16", npyFile[int16](1, "'>i2'", "False", "1,", -300), none, "-300", ""},
	{"int32", npyFile[int32](1, "'<i4'", "False", "1,", -70000), none, "-70000", ""},
	{"int64 from Python 2", npyFile[int64](1, "'<i8'", "False", "1L, 2L", -1, 5), none, "-1 5", ""},
	{"uint8", npyFile[uint8](1, "'|u1'", "False", "1,", 255), none, "255", ""},
	{"uint16", npyFile[uint16](1, "'<u2'", "False", "1,", 65535), none, "65535", ""},
	{"uint32", npyFile[uint32](1, "'<u4'", "False", "1,", 1<<31), none, "2.147483648e+09", ""},
	{"uint64", npyFile[uint64](1, "'>u8'", "False", "1,", 1<<63), none, "9.223372036854776e+18", ""},
	{"bool", npyFile(1, "'|b1'", "False", "1, 2", true, false), none, "1 0", ""},
	{"gzip", compress(npyFile(1, "'<f8'", "False", "1,", 7.0)), none, "7", ""},
	{"columns and label", npyFile(1, "'<f8'", "False", "2, 3", 1., 2, 3, 4, 5, 6), dataset.Options{Columns: "2,0", Label: "1"}, "3 1; 6 4 labelled 2|5", ""},
	{"dropped", npyFile(1, "'<f8'", "False", "3, 2", 1, math.NaN(), 2, 3, 4, 5), dropMissing, "2 3; 4 5", "dropped 1 of 3"},

	{"NaN", npyFile(1, "'<f8'", "False", "2,", 1, math.NaN()), none, "", "row 1, column 0: the value is missing (NaN)"},
	{"infinite", npyFile(1, "'<f8'", "False", "1,", math.Inf(-1)), dropMissing, "", "not a finite number"},
	{"three axes", npyFile(1, "'<f8'", "False", "1, 1, 1", 1.0), none, "", "shape (1, 1, 1)"},
	{"no axes", npyFile(1, "'<f8'", "False", "", 1.0), none, "", "0 axes"},
	{"empty", npyFile[float64](1, "'<f8'", "False", "0, 3"), none, "", "empty"},
	{"complex", npyFile(1, "'<c16'", "False", "1,", 1., 2), none, "", "complex numbers"},
	{"objects", npyFile(1, "'|O'", "False", "1,", 1.), none, "", "Python objects"},
	{"dates", npyFile(1, "'<M8[ns]'", "False", "1,", 1.), none, "", "datetime64"},
	{"records", npyFile(1, "[('a', '<f8')]", "False", "1,", 1.), none, "", "structured"},
	{"cut off", npyFile(1, "'<f8'", "False", "2, 3", 1., 2), none, "", "48 bytes, but the file holds only 16"},
	{"huge promise", npyFile(1, "'<f8'", "False", "1000000, 1000000", 1.), none, "", "needs 8000.0 GB of memory"},
	{"overflowing promise", npyFile(1, "'<f8'", "False", "4294967296, 4294967296", 1.), none, "", "more than the file holds"},
	{"two arrays", npyFile(1, "'<f8'", "False", "1,", 1., 2), none, "", "one array to a file"},
	{"later version", npyFile(4, "'<f8'", "False", "1,", 1.), none, "", "version 4"},
	{"cut-off header", npy.Magic + "\x01\x00\x76\x00{'descr'", none, "", "header is damaged"},
}

func TestNPY(t *testing.T) { runReadCases(t, arrays) }
