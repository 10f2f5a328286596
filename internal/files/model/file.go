package model

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"

	"github.com/kexpr/kexpr/internal/files/scan"
)

// Parse reads a model file of either format, however an editor saved it, and checks it.
func Parse(text []byte) (*Model, error) {
	text = []byte(scan.DecodeText(text))
	parse := parseLIBSVM
	switch start := bytes.TrimSpace(text); {
	case len(start) == 0:
		return nil, errors.New("the model file is empty")
	case start[0] == '{':
		parse = parseJSON
	case !bytes.HasPrefix(start, []byte("svm_type")):
		return nil, errors.New("not a model: kexpr's start with { and LIBSVM's with svm_type")
	}
	m, err := parse(text)
	if err != nil {
		return nil, err
	}
	if err := m.check(); err != nil {
		return nil, damaged(err)
	}
	if _, err := m.Program(); err != nil {
		return nil, damaged(err)
	}
	return m, nil
}

func damaged(err error) error { return fmt.Errorf("the model is damaged: %w", err) }

func parseJSON(text []byte) (*Model, error) {
	text, matrices := cutMatrices(text)
	var file struct {
		Model
		Weights, Points struct{} // what is left of them
		Sparse          struct{} `json:"sparse_points"`
	}
	m := &file.Model
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.DisallowUnknownFields() // a misspelt "scaling" must not go unnoticed
	err := decoder.Decode(&file)
	if err != nil || m.Version < 1 || m.Version > Version {
		// Another version may differ in any way, so its number is read alone.
		var header struct{ Version *int }
		switch {
		case json.Unmarshal(text, &header) != nil:
		case header.Version == nil || *header.Version < 1:
			return nil, errors.New(`not a kexpr model: it has no "version" of 1 or more`)
		case *header.Version > Version:
			return nil, fmt.Errorf("the model has format version %d, and this kexpr reads up to version %d; use a newer kexpr", *header.Version, Version)
		}
	}
	if err != nil {
		return nil, damaged(explain(err, text))
	}
	if rest := bytes.TrimSpace(text[decoder.InputOffset():]); len(rest) > 0 {
		return nil, damaged(fmt.Errorf("%.20q follows its end", rest))
	}
	switch m.Weights, err = matrices.parse("weights", parseMatrix); {
	case err != nil:
	case matrices[sparseKey] == nil:
		m.Points, err = matrices.parse("points", parseMatrix)
	case matrices["points"] != nil || m.Version < 2 || m.Columns.Width < 1:
		err = damaged(fmt.Errorf(`%q needs "version" 2, a "width", and no "points" beside it`, sparseKey))
	default:
		m.Points, err = matrices.parse(sparseKey, func(text []byte) (Matrix, error) { return parseSparse(text, m.Columns.Width) })
	}
	return m, err
}

// rawMatrices holds the text of each matrix, by key.
type rawMatrices map[string][]byte

func (r rawMatrices) parse(key string, read func([]byte) (Matrix, error)) (m Matrix, err error) {
	if r[key] != nil {
		if m, err = read(r[key]); err != nil {
			err = damaged(fmt.Errorf("%q: %w", key, err))
		}
	}
	return m, err
}

// cutMatrices returns the text with {} in place of each matrix, and the same line
// numbers. Package json would take half as long to scan them as predicting takes.
func cutMatrices(text []byte) (rest []byte, matrices rawMatrices) {
	matrices = rawMatrices{}
	for depth := 0; ; {
		at := stringToken.FindIndex(text)
		if at == nil {
			return append(rest, text...), matrices
		}
		depth += bytes.Count(text[:at[0]], []byte("{")) - bytes.Count(text[:at[0]], []byte("}"))
		key := string(text[at[0]+1 : at[1]-1])
		rest, text = append(rest, text[:at[1]]...), text[at[1]:]

		// A matrix holds no string, so it ends before the next one.
		value, _, _ := bytes.Cut(text, []byte(`"`))
		lo, hi := bytes.IndexByte(value, '['), bytes.LastIndexByte(value, ']')+1
		whole := 0 <= lo && lo < hi && hi < len(value)
		if depth == 1 && whole && (key == "weights" || key == "points" || key == sparseKey) {
			matrices[key] = value[lo:hi]
			breaks := bytes.Repeat([]byte("\n"), bytes.Count(value[lo:hi], []byte("\n")))
			rest, text = append(append(append(rest, value[:lo]...), "{}"...), breaks...), text[hi:]
		}
	}
}

var stringToken = regexp.MustCompile(`"(?:[^"\\]|\\.)*"`)

// explain puts the decoder's error in terms of the file.
func explain(err error, text []byte) error {
	line := func(offset int64) int { return 1 + bytes.Count(text[:min(int(offset), len(text))], []byte("\n")) }
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return fmt.Errorf("line %d: %w", line(syntax.Offset), err)
	}
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		key := strings.TrimPrefix(wrong.Field, "Model.")
		if wrong.Type == nil { // from Numbers
			return fmt.Errorf("%q: %s", key, wrong.Value)
		}
		return fmt.Errorf("line %d: %q cannot be this %s", line(wrong.Offset), key, wrong.Value)
	}
	if errors.Is(err, io.ErrUnexpectedEOF) {
		return fmt.Errorf("it is cut off at line %d", line(int64(len(text))))
	}
	return errors.New(strings.TrimPrefix(err.Error(), "json: "))
}

// Encode returns the model's file. It has a line for each key and for each row
// of a matrix, the shortest digits that read back exactly, and the oldest version
// that can hold it.
func (m *Model) Encode() ([]byte, error) {
	versioned := *m
	versioned.Version = m.leastVersion()
	compact, err := json.Marshal(&versioned)
	if err != nil {
		return nil, fmt.Errorf("the model has a number that is not finite: %w", err)
	}
	text := []byte("{")
	keys := json.NewDecoder(bytes.NewReader(compact))
	for _, err = keys.Token(); err == nil && keys.More(); {
		var value json.RawMessage
		key, _ := keys.Token() // a fault here fails Decode too
		err = keys.Decode(&value)
		text = fmt.Appendf(text, "\n %q: %s,", key, value)
	}
	if err == nil && m.Kind != Features {
		if text, err = appendMatrix(text, "weights", m.Weights); err == nil {
			text, err = appendMatrix(text, "points", m.Points)
		}
	}
	if err != nil {
		return nil, err
	}
	return append(text[:len(text)-1], "\n}\n"...), nil
}

func appendMatrix(text []byte, key string, m Matrix) ([]byte, error) {
	if m.Sparse != nil {
		return appendSparse(text, m.Sparse), nil
	}
	text = fmt.Appendf(text, "\n %q: [", key)
	for i := range m.Rows {
		row, err := json.Marshal(m.Row(i))
		if err != nil {
			return nil, fmt.Errorf("row %d of the model's %s is not finite", i, key)
		}
		text = append(append(append(text, "\n  "...), row...), ',')
	}
	return append(text[:len(text)-1], "\n ],"...), nil
}
