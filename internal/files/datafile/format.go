package datafile

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kexpr/kexpr/internal/fault"
)

// A Format is a way to write a matrix.
type Format int

// LIBSVM stands for that program's precomputed-kernel rows.
const (
	CSV Format = iota
	TSV
	NPY
	LIBSVM
)

var formatNames = map[string]Format{"csv": CSV, "tsv": TSV, "tab": TSV, "npy": NPY, "libsvm": LIBSVM, "svm": LIBSVM, "svmlight": LIBSVM}

// unwritten are extensions that promise something which CSV is not.
var unwritten = []string{"npz", "xlsx", "xls", "ods", "parquet", "h5", "hdf5", "mat", "json", "pkl", "pt", "zip", "bz2", "xz", "zst",
	"7z", "tar", "hdf", "nc", "feather", "arrow", "pickle", "pth", "safetensors", "rds", "rdata", "jsonl", "xml", "html", "sqlite", "arff", "mtx", "mm"}

var pictures = []string{"png", "svg", "jpg", "jpeg", "gif", "bmp", "tif", "tiff", "webp", "pdf", "eps"}

// ChooseFormat returns the format with the given name or, if there is none, the
// one that goes with the extension of path, not counting .gz. The default is CSV.
func ChooseFormat(name, path string) (Format, error) {
	if name != "" {
		format, ok := formatNames[strings.ToLower(name)]
		if !ok {
			return 0, fault.Errorf("%v %q is not csv, tsv, npy or libsvm", fault.Format, name)
		}
		return format, nil
	}
	if slices.Contains(pictures, extension(path)) {
		return 0, fmt.Errorf("cannot write %s: matrices are written as .csv, .tsv, .npy or .libsvm; pictures are drawn by plot, as in kexpr plot gram", path)
	}
	if slices.Contains(unwritten, extension(path)) {
		return 0, fault.Errorf("cannot write %s: matrices are written as .csv, .tsv, .npy or .libsvm; use one of those, or give %v", path, fault.Format)
	}
	return formatNames[extension(path)], nil
}

func extension(path string) string {
	return strings.TrimPrefix(filepath.Ext(strings.TrimSuffix(strings.ToLower(path), ".gz")), ".")
}

func (f Format) delimiter() byte {
	if f == TSV {
		return '\t'
	}
	return ','
}
