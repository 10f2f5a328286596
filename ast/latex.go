package ast

import (
	"fmt"
	"math/big"
	"slices"
	"strings"
	"unicode/utf8"
)

// LaTeX returns the expression for LaTeX's math mode.
func (n *Node) LaTeX() string {
	switch n.op {
	case OpNumber:
		return latexNumber(n.value)
	case OpPi:
		return `\pi`
	case OpInf:
		return `\infty`
	case OpX, OpY:
		return n.op.String()
	case OpParam, OpCounter:
		return latexName(n.name)
	case OpAdd, OpSub:
		return n.args[0].LaTeX() + " " + n.op.String() + " " + latexOperand(n.args[1], levelProduct)
	case OpMul:
		return latexProduct(n.args[0], n.args[1])
	case OpNeg:
		return "-" + latexOperand(n.args[0], levelProduct)
	case OpPow:
		return latexBase(n.args[0]) + "^{" + n.args[1].LaTeX() + "}"
	case OpFactorial:
		return latexBase(n.args[0]) + "!"
	case OpVector:
		if matrix, v := n.asProduct(); matrix != nil {
			return latexMatrix(matrix) + `\,` + latexOperand(v, levelPower)
		}
		return `\left[` + latexList(n.args, ", ") + `\right]`
	case OpIndex, OpSlice:
		return latexSelection(n)
	case OpDist, OpSqDist, OpL1Dist:
		return fmt.Sprintf(ops[n.op].latex, New(OpSub, n.args...).LaTeX())
	}
	format := ops[n.op].latex
	if format == "" {
		return `\operatorname{` + n.op.String() + `}\left(` + latexList(n.args, ", ") + `\right)`
	}
	texts := make([]any, len(n.args))
	for i, arg := range n.args {
		texts[i] = arg.LaTeX()
	}
	return fmt.Sprintf(format, texts...)
}

func latexList(items []*Node, separator string) string {
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = item.LaTeX()
	}
	return strings.Join(texts, separator)
}

func latexMatrix(matrix *Node) string {
	if matrix.op == OpParam {
		return matrix.LaTeX()
	}
	rows := make([]string, len(matrix.args))
	for i, row := range matrix.args {
		rows[i] = latexList(row.args, " & ")
	}
	return `\begin{bmatrix} ` + strings.Join(rows, ` \\ `) + ` \end{bmatrix}`
}

func latexSelection(n *Node) string {
	of, subscript := n.args[0], n.args[1].LaTeX()
	if matrix, i, _ := n.AsRow(); matrix != nil {
		of, subscript = matrix, fmt.Sprintf("%d,:", i)
	} else if n.op == OpSlice {
		subscript += ":" + latexList(n.args[2:], "")
	} else if matrix, i, _ := of.AsRow(); matrix != nil {
		of, subscript = matrix, fmt.Sprintf("%d,%s", i, subscript)
	}
	return latexSubscripted(of) + "_{" + subscript + "}"
}

func latexBrackets(text string) string { return `\left(` + text + `\right)` }

// latexOperand brackets what binds too loosely, or would put two signs in a row.
func latexOperand(n *Node, least level) string {
	text := n.LaTeX()
	if n.level() < least || strings.HasPrefix(text, "-") {
		return latexBrackets(text)
	}
	return text
}

func latexProduct(a, b *Node) string {
	left, right := a.LaTeX(), latexOperand(b, levelProduct)
	if a.level() < levelProduct || isBigOperator(a) {
		left = latexBrackets(left)
	}
	// Side by side, 2 and 3 would read as 23, and 2 and 1/3 as a mixed number.
	if right[0] >= '0' && right[0] <= '9' || a.op == OpNumber && strings.HasPrefix(right, `\frac`) {
		return left + ` \cdot ` + right
	}
	return left + `\,` + right
}

func isBigOperator(n *Node) bool {
	return slices.Contains([]Op{OpSum, OpProd, OpSeries, OpDiff, OpGrad, OpDivergence, OpIfLess, OpIfEqual}, n.op)
}

// latexBase brackets whatever a raised exponent could not follow.
func latexBase(n *Node) string {
	text := n.LaTeX()
	raised := n.op == OpSqNorm || n.op == OpSqDist || n.op == OpFactorial || n.op == OpNumber && strings.Contains(text, "^")
	if n.level() < levelAtom || raised || isBigOperator(n) {
		return latexBrackets(text)
	}
	return text
}

func latexSubscripted(n *Node) string {
	text := latexBase(n)
	if strings.Contains(text, "_") {
		return "{" + text + "}"
	}
	return text
}

func latexNumber(r *big.Rat) string {
	text := formatNumber(r)
	if mantissa, exponent, ok := strings.Cut(text, "e"); ok {
		return mantissa + ` \cdot 10^{` + exponent + "}"
	}
	unsigned := strings.TrimPrefix(text, "-")
	if top, bottom, ok := strings.Cut(unsigned, "/"); ok {
		return text[:len(text)-len(unsigned)] + `\frac{` + top + "}{" + bottom + "}"
	}
	return text
}

// letters are the names that LaTeX has a command for.
var letters = strings.Fields(`alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi rho sigma tau phi chi psi omega
	Gamma Delta Theta Lambda Xi Sigma Phi Psi Omega ell`)

// latexName sets what follows a letter as its subscript: sigma_f, l_max and c0.
func latexName(name string) string {
	head, tail, cut := strings.Cut(name, "_")
	if !cut {
		head = strings.TrimRight(name, "0123456789")
		tail = name[len(head):]
	}
	switch {
	case cut && (tail == "" || strings.Contains(tail, "_")), utf8.RuneCountInString(head) != 1 && !slices.Contains(letters, head):
		return `\mathit{` + strings.ReplaceAll(name, "_", `\_`) + "}"
	case slices.Contains(letters, head):
		head = `\` + head
	}
	switch {
	case tail == "":
		return head
	case len(tail) == 1:
		return head + "_" + tail
	case strings.Trim(tail, "0123456789") == "":
		return head + "_{" + tail + "}"
	}
	return head + "_{" + latexName(tail) + "}"
}
