package ast

import (
	"fmt"
	"math/big"
	"slices"
	"strconv"
	"strings"
)

// A level says how tightly an expression binds.
type level uint8

const (
	levelSum level = iota
	levelProduct
	levelNegation
	levelPower
	levelAtom
)

func (n *Node) level() level {
	switch n.op {
	case OpAdd, OpSub:
		return levelSum
	case OpMul, OpDiv:
		return levelProduct
	case OpVector:
		if n.isProduct() {
			return levelProduct
		}
	case OpNeg:
		return levelNegation
	case OpPow:
		return levelPower
	case OpNumber:
		if isFraction(n.value) {
			return levelProduct
		}
		if n.value.Sign() < 0 {
			return levelNegation
		}
	}
	return levelAtom
}

// String returns the expression in the language, with no more brackets than it needs.
func (n *Node) String() string {
	return n.text(n.names("pi"))
}

func (n *Node) text(piTaken bool) string {
	w := textWriter{piTaken: piTaken}
	w.write(n, levelSum)
	return w.String()
}

// names reports whether the tree has a parameter of that name.
func (n *Node) names(name string) bool {
	return n.Uses(UsesParam) && (n.name == name || slices.ContainsFunc(n.args, func(arg *Node) bool { return arg.names(name) }))
}

type textWriter struct {
	strings.Builder
	piTaken bool // by a parameter, while a derivative or a named kernel may bring in the constant
}

// write brackets n unless it binds at least as tightly as least.
func (w *textWriter) write(n *Node, least level) {
	if n.level() < least {
		w.list("(", []*Node{n}, ")")
		return
	}
	switch n.op {
	case OpNumber:
		w.WriteString(formatNumber(n.value))
	case OpParam, OpCounter:
		w.WriteString(n.name)
	case OpPi:
		if w.piTaken {
			w.WriteString("acos(-1)")
		} else {
			w.WriteString("pi")
		}
	case OpInf, OpX, OpY:
		w.WriteString(n.op.String())
	case OpAdd, OpSub:
		w.infix(n, levelSum, " "+n.op.String()+" ", levelProduct)
	case OpMul, OpDiv:
		w.infix(n, levelProduct, n.op.String(), levelNegation)
	case OpPow:
		w.infix(n, levelAtom, "^", levelNegation)
	case OpNeg:
		w.WriteByte('-')
		w.write(n.args[0], levelPower)
	case OpVector:
		if matrix, v := n.asProduct(); matrix != nil {
			w.write(matrix, levelSum)
			w.WriteString(" @ ")
			w.write(v, levelNegation)
		} else {
			w.list("[", n.args, "]")
		}
	case OpIndex, OpSlice:
		w.selection(n)
	case OpIfLess:
		w.conditional(n, " < ")
	case OpIfEqual:
		w.conditional(n, " == ")
	default:
		w.list(n.op.String()+"(", n.args, ")")
	}
}

func (w *textWriter) conditional(n *Node, relation string) {
	w.list("if(", n.args[:1], relation)
	w.list("", n.args[1:], ")")
}

func (w *textWriter) selection(n *Node) {
	if matrix, i, _ := n.AsRow(); matrix != nil {
		fmt.Fprintf(w, "%v[%d, :]", matrix, i)
		return
	}
	if matrix, i, _ := n.args[0].AsRow(); matrix != nil && n.op == OpIndex {
		fmt.Fprintf(w, "%v[%d, %v]", matrix, i, n.args[1])
		return
	}
	w.write(n.args[0], levelAtom)
	w.list("[", n.args[1:2], "")
	if n.op == OpSlice {
		w.list(":", n.args[2:], "")
	}
	w.WriteByte(']')
}

func (w *textWriter) infix(n *Node, left level, operator string, right level) {
	w.write(n.args[0], left)
	w.WriteString(operator)
	w.write(n.args[1], right)
}

func (w *textWriter) list(open string, items []*Node, end string) {
	w.WriteString(open)
	for i, item := range items {
		if i > 0 {
			w.WriteString(", ")
		}
		w.write(item, levelSum)
	}
	w.WriteString(end)
}

// isFraction chooses 1/2 and 5/3, but 0.1 and 0.78, as people do.
func isFraction(r *big.Rat) bool {
	if r.IsInt() {
		return false
	}
	_, terminates := r.FloatPrec()
	powerOfTwo := r.Denom().TrailingZeroBits() == uint(r.Denom().BitLen()-1)
	return !terminates || powerOfTwo && r.Num().BitLen() <= 4
}

func formatNumber(r *big.Rat) string {
	if isFraction(r) {
		return r.String()
	}
	places, _ := r.FloatPrec()
	plain := r.FloatString(places)

	digits := strings.TrimLeft(strings.Replace(plain, ".", "", 1), "-0")
	exponent := len(digits) - places - 1
	digits = strings.TrimRight(digits, "0")
	if digits == "" || exponent >= -5 && exponent < len(digits)+7 {
		return plain
	}
	mantissa := strings.TrimSuffix(digits[:1]+"."+digits[1:], ".")
	if r.Sign() < 0 {
		mantissa = "-" + mantissa
	}
	return mantissa + "e" + strconv.Itoa(exponent)
}
