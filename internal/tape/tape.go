package tape

// A Tape computes its Outputs from two points and the parameters.
type Tape struct {
	Instrs  []Instr  // arguments come before their uses, and nothing is unused
	Outputs []Output // the kernel's value first, then any derivatives
	Params  []Param  // as Source.Index and Length.Var number them
	Tables  [][]ID   // vectors written out in the program; every entry is a Uniform scalar
	Checks  []Check  // what the lengths must satisfy; empty when all are known
	Dim     int      // the number of columns, or 0 when any will do

	// Nonnegative marks the results that are never below 0 (but may be NaN), given
	// the signs of the parameters and the domain.
	Nonnegative []bool

	// Baked names the parameters whose values became constants although they
	// stay in Params. Another value for one of them needs another tape.
	Baked []string

	// Within, if not nil, says by parameter which values the tape is accurate for. Others need another tape.
	Within []Range

	// Lenient says that the tape spares a guard against overflow or underflow, which extreme points need.
	Lenient bool

	// Caveats say where each infinite series converges. Elsewhere the value is NaN.
	Caveats []string

	// Symmetric says that swapping the points is proved to keep the value. The rounding may still differ.
	Symmetric bool
}

// A Range holds the values that a parameter may take.
type Range struct{ Lo, Hi float64 }

// An ID names an instruction, and its result, by its place in Tape.Instrs.
type ID int32

// An Instr is one instruction. Instrs are comparable.
type Instr struct {
	Op     Op
	Args   [4]ID // the first Op.Arity() count
	Stage  Stage
	Run    bool    // yields Span.Len elements, not a scalar
	Span   Span    // Len for a run, a reduction or a Count; Start for a Load
	Source Source  // for a Load
	Const  float64 // for a Const
}

// Operands returns the arguments that count.
func (in Instr) Operands() []ID { return in.Args[:in.Op.Arity()] }

// Other returns the argument that argument i meets, of the first two.
func (in Instr) Other(i int) ID { return in.Args[1-min(i, 1)] }

// A Stage says which points a value depends on, and so how often it is computed.
type Stage uint8

const (
	Uniform Stage = 0            // on neither: once a call
	Left    Stage = 1            // on x: once a row
	Right   Stage = 2            // on y: once a column
	Pair    Stage = Left | Right // on both: once an entry
)

// A Source is an array that a Load reads. A scalar parameter has one element.
type Source struct {
	Kind  SourceKind
	Index int // in Tape.Params or Tape.Tables
}

// A SourceKind tells the arrays apart.
type SourceKind uint8

const (
	FromX SourceKind = iota
	FromY
	FromParam
	FromTable
)

func (k SourceKind) stage() Stage { return [FromTable + 1]Stage{FromX: Left, FromY: Right}[k] }

// A Span is Len elements from Start.
type Span struct{ Start, Len Length }

// A Param is a parameter that the tape reads.
type Param struct {
	Name   string
	Vector bool
	Len    Length // 1 for a scalar
}

// An Output is a result. A derivative is by element Start of the parameter
// Params[Param], or by the elements from Start on when Value is a run. Outputs
// for one element add up, and an element with none has the derivative 0.
type Output struct {
	Value ID
	Param int // -1 when this is no derivative
	Start Length
}

// A Check demands that Have equals Want, or is at least Want.
type Check struct {
	Have, Want Length
	AtLeast    bool
	Message    string // a format with two %d, for Have and Want, that starts with line:column
}

// Holds reports whether the lengths are as demanded.
func (c Check) Holds(dim int, params [][]float64) bool {
	have, want := c.Have.At(dim, params), c.Want.At(dim, params)
	return have == want || c.AtLeast && have > want
}
