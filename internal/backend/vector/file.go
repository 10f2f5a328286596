package vector

import (
	"encoding/binary"
	"fmt"
	"strings"

	"github.com/kexpr/kexpr/internal/backend/routine"
)

// A File is a set of functions and the constants that they share.
// The zero value is ready to use.
type File struct {
	text, decls strings.Builder
	wide, small pool
}

// Func adds a function, whose parameters and code body supplies. The doc
// comment is given without its slashes.
func (file *File) Func(t *Target, p Precision, name, doc string, body func(f *Func)) {
	f := &Func{Target: t, file: file, values: make([]value, 1), weight: 1}
	f.Writer = routine.Writer{Machine: f, Precision: p, ShortChains: t.ShortChains}
	f.block(1, func() { body(f) })
	code, slots := f.allocate()

	comment := "// " + strings.ReplaceAll(doc, "\n", "\n// ") + "\n"
	signature := strings.TrimSpace(fmt.Sprintf("func %s(%s) %s", name, strings.Join(f.params, ", "), f.result))
	fmt.Fprintf(&file.decls, "\n%s//\n//go:noescape\n%s\n", comment, signature)

	frame, enter, leave := t.Frame(slots)
	fmt.Fprintf(&file.text, "\n%s//\n// %s\nTEXT ·%s(SB), 0, $%d-%d\n", comment, signature, name, frame, f.argBytes)
	f.Write(enter...)
	for _, in := range code {
		f.print(in)
	}
	f.Write(leave...)
}

// Assembly returns the text of a .s file, to follow its header and
// #include "textflag.h". Its constants are private to the file.
func (file *File) Assembly() string {
	return file.text.String() + file.wide.data("vectors") + file.small.data("numbers")
}

// Declarations returns the Go declarations of the functions.
func (file *File) Declarations() string { return file.decls.String() }

// A Line is an instruction in Go's assembly language, and a comment on it.
type Line struct{ Text, Note string }

// Write adds lines to the function. It is for an Encoder.
func (f *Func) Write(lines ...Line) {
	for _, line := range lines {
		mnemonic, operands, _ := strings.Cut(line.Text, " ")
		text := strings.TrimSpace(fmt.Sprintf("%-12s %s", mnemonic, operands))
		if line.Note != "" {
			text = fmt.Sprintf("%-48s // %s", text, line.Note)
		}
		f.file.text.WriteString("\t" + text + "\n")
	}
}

func (f *Func) print(in Instr) {
	switch {
	case in.Op == OpLabel:
		fmt.Fprintf(&f.file.text, "\n%s:\n", in.Text)
	case in.Op == opComment:
		if !strings.HasSuffix(f.file.text.String(), ":\n") {
			f.file.text.WriteString("\n")
		}
		fmt.Fprintf(&f.file.text, "\t// %s\n", in.Text)
	case in.Op == OpConstant:
		f.printConstant(in.Dst, f.values[in.Dst].constant)
	case in.Op == OpMove:
		f.WriteMove(in.Dst, in.Args[0])
	default:
		f.Target.Encode(f, in)
	}
}

func (f *Func) printConstant(dst Reg, c *constant) {
	op := OpConstant
	if len(c.lanes) == 1 {
		op = OpScalarConstant
	}
	f.Target.Encode(f, Instr{Op: op, Dst: dst, Text: f.symbol(c), Note: c.note})
}

// WriteMove writes what it takes to copy src to dst. It is for an Encoder.
func (f *Func) WriteMove(dst, src Reg) {
	if from := f.Place(src); from.Symbol != "" {
		f.printConstant(dst, f.values[src].constant)
	} else if from != f.Place(dst) {
		f.Target.Encode(f, move(dst, src))
	}
}

// A Place is where a value is once registers are allocated.
type Place struct {
	Class   Class
	Index   int // in the register file or, if it is spilled, among the frame's slots
	Spilled bool

	Symbol, Note string // the operand and comment of a spilled constant, which has no slot
	Scalar       bool   // that constant is one number
}

// Place returns that of r. It is for an Encoder.
func (f *Func) Place(r Reg) Place {
	v := f.values[r]
	at := Place{Class: v.class, Index: v.place, Spilled: v.spilled}
	if c := v.constant; c != nil && v.spilled {
		at.Symbol, at.Note, at.Scalar = f.symbol(c), c.note, len(c.lanes) == 1
	}
	return at
}

// A constant is one number, or one for each lane, or a longer table.
type constant struct {
	lanes []uint64
	note  string
}

// symbol returns the operand for c, which it adds to the file if need be.
func (f *Func) symbol(c *constant) string {
	var data []byte
	for _, bits := range c.lanes {
		data = binary.LittleEndian.AppendUint64(data, bits)[:len(data)+f.Precision.Bytes()]
	}
	if len(data)%f.Target.Bytes == 0 { // kept apart, so that they stay aligned
		return fmt.Sprintf("vectors<>+%d(SB)", f.file.wide.offset(data, c.note))
	}
	return fmt.Sprintf("numbers<>+%d(SB)", f.file.small.offset(data, c.note))
}

// A pool is a symbol of read-only data.
type pool struct {
	bytes   []byte
	offsets map[string]int
	notes   map[int]string
}

func (p *pool) offset(data []byte, note string) int {
	if p.offsets == nil {
		p.offsets, p.notes = map[string]int{}, map[int]string{}
	}
	at, ok := p.offsets[string(data)]
	if !ok {
		at = len(p.bytes)
		p.offsets[string(data)], p.notes[at] = at, note
		p.bytes = append(append(p.bytes, data...), make([]byte, -len(data)&7)...)
	}
	return at
}

func (p *pool) data(name string) string {
	if len(p.bytes) == 0 {
		return ""
	}
	var text strings.Builder
	for at := 0; at < len(p.bytes); at += 8 {
		fmt.Fprintf(&text, "\nDATA %s<>+%d(SB)/8, $%#016x", name, at, binary.LittleEndian.Uint64(p.bytes[at:]))
		if note := p.notes[at]; note != "" {
			text.WriteString(" // " + note)
		}
	}
	fmt.Fprintf(&text, "\nGLOBL %s<>(SB), RODATA|NOPTR, $%d\n", name, len(p.bytes))
	return text.String()
}
