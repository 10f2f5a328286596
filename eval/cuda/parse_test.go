//go:build linux

package cuda

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"unicode"
)

// A program is an entry of the PTX that package ptx writes, ready to interpret.
// Literals, arrays and special registers have places among the registers.
type program struct {
	code      []instruction
	registers []uint64 // as a thread starts with them
	names     map[string]int
	params    []int // the size of each
	shared    int
}

type opcode uint8

const (
	opCompute opcode = iota
	opMove
	opAdd
	opFMA64
	opLoad
	opStore
	opBranch
	opBarrier
	opReturn
)

type instruction struct {
	op         opcode
	d, a, b, c int
	compute    func(a, b, c uint64) uint64

	space  string // of a load or store, which moves values of size bytes at a + offset
	values []int
	size   int
	offset uint64

	want  uint64 // a branch is taken if a has this value
	label string
}

const (
	unset     = 0xfff7dead_ffbfdead // NaN in both precisions, and no address
	paramStep = 1 << 16             // between the addresses of arguments
)

var (
	entryPattern = regexp.MustCompile(`(?s)\.entry (\w+)\((.*?)\).*?tile\[(\d+)\];(.*?)\n}`)
	paramPattern = regexp.MustCompile(`(\w+)(?:\[(\d+)\])?(?:,|$)`)
)

func parse(text string) map[string]*program {
	if at := strings.IndexFunc(text, func(r rune) bool { return r > unicode.MaxASCII }); at >= 0 {
		panic(fmt.Sprintf("ptxas takes only ASCII, and not %.20q", text[at:]))
	}
	entries := map[string]*program{}
	for _, match := range entryPattern.FindAllStringSubmatch(text, -1) {
		p, labels := &program{names: map[string]int{}, shared: int(literal(match[3]))}, map[string]int{}
		p.set("tile", 0)
		for i, param := range paramPattern.FindAllStringSubmatch(match[2], -1) {
			p.set(param[1], uint64(i*paramStep))
			p.params = append(p.params, 8)
			if param[2] != "" {
				p.params[i] = int(literal(param[2]))
			}
		}
		for line := range strings.Lines(match[4]) {
			switch line = strings.TrimSpace(line); {
			case line == "" || line[0] == '.' || line[0] == '/':
			case strings.HasSuffix(line, ":"):
				labels[line[:len(line)-1]] = len(p.code)
			default:
				p.code = append(p.code, p.decode(strings.FieldsFunc(line, func(r rune) bool { return strings.ContainsRune(" ,;{}[]+", r) })))
			}
		}
		for i := range p.code {
			if in := &p.code[i]; in.op == opBranch {
				in.d = labels[in.label]
			}
		}
		entries[match[1]] = p
	}
	return entries
}

func literal(word string) uint64 {
	base := 10
	if len(word) > 2 && word[0] == '0' {
		word, base = word[2:], 16
	}
	v, err := strconv.ParseUint(word, base, 64)
	if err != nil {
		panic(err)
	}
	return v
}

func (p *program) place(word string) int {
	if _, ok := p.names[word]; !ok {
		p.names[word], p.registers = len(p.registers), append(p.registers, unset)
		if '0' <= word[0] && word[0] <= '9' {
			p.registers[p.names[word]] = literal(word)
		}
	}
	return p.names[word]
}

func (p *program) decode(words []string) (in instruction) {
	name, last := strings.Split(words[0], "."), len(words)-1
	kind := name[len(name)-1]
	switch {
	case name[0] == "bra":
		return instruction{op: opBranch, a: p.place("0"), label: words[last]}
	case strings.HasPrefix(words[0], "@!"):
		return instruction{op: opBranch, a: p.place(words[0][2:]), label: words[last]}
	case words[0][0] == '@':
		return instruction{op: opBranch, a: p.place(words[0][1:]), want: 1, label: words[last]}
	case name[0] == "bar":
		return instruction{op: opBarrier}
	case name[0] == "ret":
		return instruction{op: opReturn}
	case name[0] == "st":
		return instruction{op: opStore, space: name[1], size: int(literal(kind[1:])) / 8, a: p.place(words[1]), offset: literal(words[2]), values: []int{p.place(words[3])}}
	case name[0] == "ld":
		in = instruction{op: opLoad, space: name[1], size: int(literal(kind[1:])) / 8, a: p.place(words[last-1]), offset: literal(words[last])}
		for _, word := range words[1 : last-1] {
			in.values = append(in.values, p.place(word))
		}
		return in
	}
	for i, operand := range []*int{&in.d, &in.a, &in.b, &in.c}[:last] {
		*operand = p.place(words[i+1])
	}
	switch { // the commonest are spared a call
	case name[0] == "mov":
		in.op = opMove
	case words[0] == "add.u64":
		in.op = opAdd
	case words[0] == "fma.rn.f64":
		in.op = opFMA64
	default:
		if in.compute = meanings[words[0]]; in.compute == nil {
			panic("the interpreter lacks " + words[0])
		}
	}
	return in
}

type meaning = func(a, b, c uint64) uint64

func truth(b bool) uint64 {
	if b {
		return 1
	}
	return 0
}

// bits64 and bits32 give every NaN the bits that a card does, and so keep no sign or payload.
func bits64(v float64) uint64 {
	if v != v {
		return 0xfff8 << 48
	}
	return math.Float64bits(v)
}

func bits32(v float64) uint64 {
	if v != v {
		return math.MaxInt32
	}
	return uint64(math.Float32bits(float32(v)))
}

func from32(bits uint64) float64 { return float64(math.Float32frombits(uint32(bits))) }

// fma32 rounds its exact sum to odd in float64, so that a second rounding does no harm.
func fma32(a, b, c uint64) uint64 {
	product, addend := from32(a)*from32(b), from32(c)
	sum := product + addend
	part := sum - product
	if lost := (product - (sum - part)) + (addend - part); (lost < 0 || lost > 0) && math.Float64bits(sum)&1 == 0 {
		sum = math.Nextafter(sum, math.Copysign(math.Inf(1), lost))
	}
	return bits32(sum)
}

// ex2 is up to 1.5 ulp too large, where the card's may be 2 off, and has no subnormal results.
func ex2(a, _, _ uint64) uint64 {
	t := from32(a)
	if t < -126 {
		return 0
	}
	return bits32(math.Exp2(t)) + truth(t < 0)*(a&1)
}

var meanings = func() map[string]meaning {
	all := map[string]meaning{
		"fma.rn.f32":         fma32,
		"ex2.approx.ftz.f32": ex2,
		"cvt.f64.f32":        func(a, _, _ uint64) uint64 { return bits64(from32(a)) },
		"cvt.u64.u32":        func(a, _, _ uint64) uint64 { return a & math.MaxUint32 },
		"cvt.u32.u64":        func(a, _, _ uint64) uint64 { return a & math.MaxUint32 },
		"or.pred":            func(a, b, _ uint64) uint64 { return a | b },
		"setp.ge.u64":        func(a, b, _ uint64) uint64 { return truth(a >= b) },
	}
	for _, width := range []int{32, 64} {
		from, to, mask := math.Float64frombits, bits64, uint64(math.MaxUint64)>>(64-width)
		if width == 32 {
			from, to = from32, bits32
		}
		signed := func(v uint64) int64 { return int64(v<<(64-width)) >> (64 - width) }
		for names, m := range map[string]meaning{
			"add.rn.f#":     func(a, b, _ uint64) uint64 { return to(from(a) + from(b)) },
			"sub.rn.f#":     func(a, b, _ uint64) uint64 { return to(from(a) - from(b)) },
			"mul.rn.f#":     func(a, b, _ uint64) uint64 { return to(from(a) * from(b)) },
			"div.rn.f#":     func(a, b, _ uint64) uint64 { return to(from(a) / from(b)) },
			"sqrt.rn.f#":    func(a, _, _ uint64) uint64 { return to(math.Sqrt(from(a))) },
			"cvt.rni.f#.f#": func(a, _, _ uint64) uint64 { return to(math.RoundToEven(from(a))) },
			"neg.f#":        func(a, _, _ uint64) uint64 { return to(-from(a)) },
			"abs.f#":        func(a, _, _ uint64) uint64 { return to(math.Abs(from(a))) },
			"setp.eq.f#":    func(a, b, _ uint64) uint64 { return truth(from(a) == from(b)) },
			"setp.lt.f#":    func(a, b, _ uint64) uint64 { return truth(from(a) < from(b)) },
			"setp.neu.f#":   func(a, b, _ uint64) uint64 { return truth(from(a) != from(b)) },
			"setp.geu.f#":   func(a, b, _ uint64) uint64 { return truth(!(from(a) < from(b))) },
			"setp.nan.f#":   func(a, b, _ uint64) uint64 { return truth(math.IsNaN(from(a)) || math.IsNaN(from(b))) },
			"selp.f#":       func(a, b, c uint64) uint64 { return [2]uint64{b, a}[c] },

			"and.b#":              func(a, b, _ uint64) uint64 { return a & b },
			"or.b#":               func(a, b, _ uint64) uint64 { return a | b },
			"xor.b#":              func(a, b, _ uint64) uint64 { return a ^ b },
			"shl.b#":              func(a, b, _ uint64) uint64 { return a << b & mask },
			"shr.u#":              func(a, b, _ uint64) uint64 { return a >> b },
			"add.u# add.s#":       func(a, b, _ uint64) uint64 { return (a + b) & mask },
			"sub.u# sub.s#":       func(a, b, _ uint64) uint64 { return (a - b) & mask },
			"mul.lo.s#":           func(a, b, _ uint64) uint64 { return a * b & mask },
			"mad.lo.u# mad.lo.s#": func(a, b, c uint64) uint64 { return (a*b + c) & mask },
			"min.s#":              func(a, b, _ uint64) uint64 { return uint64(min(signed(a), signed(b))) & mask },
			"setp.lt.s#":          func(a, b, _ uint64) uint64 { return truth(signed(a) < signed(b)) },
			"setp.gt.s#":          func(a, b, _ uint64) uint64 { return truth(signed(a) > signed(b)) },
			"setp.ge.s#":          func(a, b, _ uint64) uint64 { return truth(signed(a) >= signed(b)) },
		} {
			for name := range strings.FieldsSeq(strings.ReplaceAll(names, "#", strconv.Itoa(width))) {
				all[name] = m
			}
		}
	}
	return all
}()

func (p *program) set(name string, value uint64) {
	place := p.place(name)
	p.registers[place] = value
}
