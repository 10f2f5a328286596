package vector

import (
	"encoding/binary"
	"fmt"
	"slices"
	"strconv"
	"strings"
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
	f := &Func{Target: t, Precision: p, file: file, values: make([]value, 1), weight: 1}
	f.block(1, func() { body(f) })
	code, slots := f.allocate()

	comment := "// " + strings.ReplaceAll(doc, "\n", "\n// ") + "\n"
	signature := strings.TrimSpace(fmt.Sprintf("func %s(%s) %s", name, strings.Join(f.params, ", "), f.result))
	fmt.Fprintf(&file.decls, "\n%s//\n//go:noescape\n%s\n", comment, signature)

	frame := 0
	if slots > 0 {
		frame = (slots + 1) * t.Bytes
	}
	fmt.Fprintf(&file.text, "\n%s//\n// %s\nTEXT ·%s(SB), 0, $%d-%d\n", comment, signature, name, frame, f.argBytes)
	if slots > 0 {
		file.line(fmt.Sprintf("LEAQ %d(SP), R13", t.Bytes-1), "aligned room for what the registers cannot hold")
		file.line(fmt.Sprintf("ANDQ $-%d, R13", t.Bytes), "")
	}
	for _, in := range code {
		f.print(in)
	}
	file.line("VZEROUPPER", "")
	file.line("RET", "")
}

// Assembly returns the text of a .s file, to follow its header and
// #include "textflag.h". Its constants are private to the file.
func (file *File) Assembly() string {
	return file.text.String() + file.wide.data("vectors") + file.small.data("numbers")
}

// Declarations returns the Go declarations of the functions.
func (file *File) Declarations() string { return file.decls.String() }

func (file *File) line(text, comment string) {
	mnemonic, operands, _ := strings.Cut(text, " ")
	text = strings.TrimSpace(fmt.Sprintf("%-12s %s", mnemonic, operands))
	if comment != "" {
		text = fmt.Sprintf("%-48s // %s", text, comment)
	}
	file.text.WriteString("\t" + text + "\n")
}

func (f *Func) print(in instr) {
	switch {
	case in.op == opLabel:
		fmt.Fprintf(&f.file.text, "\n%s:\n", in.text)
	case in.op == opComment:
		if !strings.HasSuffix(f.file.text.String(), ":\n") {
			f.file.text.WriteString("\n")
		}
		fmt.Fprintf(&f.file.text, "\t// %s\n", in.text)
	case in.op == opConstant:
		f.printConstant(in.dst, f.values[in.dst].constant)
	case in.op.moves():
		f.printMove(in.dst, in.args[0])
	case f.Target.table[in.op].memory == anyInMemory:
		f.printForm(f.fusedForm(in))
	default:
		f.printForm(in)
	}
}

func (f *Func) printConstant(dst reg, c *constant) {
	op := opLoad
	if len(c.lanes) == 1 {
		op = opBroadcast
	}
	f.printForm(instr{op: op, dst: dst, text: f.symbol(c), note: c.note})
}

func (f *Func) printMove(dst, src reg) {
	switch v := f.values[src]; {
	case f.operand(dst) == f.operand(src):
	case v.spilled && v.constant != nil:
		f.printConstant(dst, v.constant)
	default:
		f.printForm(instr{op: moveOf[v.class], dst: dst, args: []reg{src}})
	}
}

// fusedForm picks the order of a multiply-add, which overwrites one argument
// and can read only its last from memory.
func (f *Func) fusedForm(in instr) instr {
	a, b, c := in.args[0], in.args[1], in.args[2]
	inMemory := func(r reg) bool { return f.values[r].spilled }
	kept := slices.IndexFunc(in.args, func(r reg) bool { return f.operand(r) == f.operand(in.dst) })
	if kept < 0 {
		kept = max(slices.IndexFunc(in.args, inMemory), 0)
		f.printMove(in.dst, in.args[kept])
	}
	if kept == 1 || kept == 2 && inMemory(a) {
		a, b = b, a
	}
	switch {
	case kept == 2:
		in.text, in.args = "231", []reg{0, a, b}
	case inMemory(b):
		in.text, in.args = "132", []reg{0, c, b}
	default:
		in.text, in.args = "213", []reg{0, b, c}
	}
	return in
}

// printForm fills in the target's form for an instruction.
func (f *Func) printForm(in instr) {
	mnemonic, operands, _ := strings.Cut(strings.ReplaceAll(f.Target.table[in.op].text, "%s", in.text), " ")
	mnemonic = strings.ReplaceAll(mnemonic, "#", pick(f.Precision, "D", "S"))
	mnemonic = strings.ReplaceAll(mnemonic, "@", pick(f.Precision, "Q", "D"))
	for _, arg := range in.args {
		if v := f.values[arg]; v.spilled && v.constant != nil {
			if in.note = v.constant.note; len(v.constant.lanes) == 1 {
				mnemonic += ".BCST"
			}
		}
	}
	parts := strings.Split(operands, "%")
	for i, part := range parts[1:] {
		var operand string
		switch part[0] {
		case 'd':
			operand = f.operand(in.dst)
		case 'i':
			operand = "$" + strconv.Itoa(in.imm)
		case 'x':
			operand = "X" + f.operand(in.args[1])[1:]
		default:
			operand = f.operand(in.args[part[0]-'0'])
		}
		parts[i+1] = operand + part[1:]
	}
	f.file.line(mnemonic+" "+strings.Join(parts, ""), in.note)
}

func (f *Func) operand(r reg) string {
	switch v := f.values[r]; {
	case !v.spilled:
		return f.Target.registers[v.class][v.place]
	case v.constant != nil:
		return f.symbol(v.constant)
	default:
		return fmt.Sprintf("%d(R13)", v.place*f.Target.Bytes)
	}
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
	if len(data)%32 == 0 { // kept apart, so that they stay aligned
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
