// Package ast holds kernel expressions as immutable trees, and prints them.
//
// Package grammar makes a [Program] from text, and the other packages take one.
// In its tree every let and every named kernel has been replaced by its
// definition. A matrix is the vector of its entries, and A @ v is the vector of the inner
// products of v with each [Node.Row]. Printing a program and parsing the text gives an equal tree.
package ast

import (
	"crypto/sha256"
	"fmt"
	"math"
	"math/big"
	"slices"
)

// A Node is an expression: an operation and its arguments. Nodes never change,
// so trees may share them and goroutines may share trees.
type Node struct {
	op     Op
	vector bool
	uses   Uses
	size   int
	pos    Pos
	key    Key
	args   []*Node
	name   string
	value  *big.Rat
}

// A Key is the same for two nodes when their trees are, positions aside.
// It serves as a map key.
type Key [16]byte

// Uses is a set of things that a value may depend on.
type Uses uint8

const (
	UsesX       Uses = 1 << iota // the coordinates of x
	UsesY                        // the coordinates of y
	UsesParam                    // a parameter
	UsesCounter                  // the index of a series
	UsesDim                      // the length of a vector, through dim
)

// New applies op to args. A quotient or negation of numbers becomes a number,
// and a power of e becomes an exp. It panics unless op takes that many arguments and
// has no constructor of its own.
func New(op Op, args ...*Node) *Node {
	switch {
	case !op.Takes(len(args)) || op == OpNumber || op == OpParam || op == OpCounter:
		panic(fmt.Sprintf("ast: New(%v) with %d arguments", op, len(args)))
	case op == OpNeg && args[0].op == OpNumber:
		return NewNumber(new(big.Rat).Neg(args[0].value))
	case op == OpDiv && args[0].op == OpNumber && args[1].op == OpNumber && args[1].value.Sign() != 0:
		return NewNumber(new(big.Rat).Quo(args[0].value, args[1].value))
	case op == OpPow && args[0].op == OpExp && args[0].args[0].isOne():
		return New(OpExp, args[1])
	}
	return finish(&Node{op: op, args: slices.Clone(args)})
}

func (n *Node) isOne() bool { return n.op == OpNumber && n.value.Cmp(big.NewRat(1, 1)) == 0 }

// NewNumber returns the exact number r.
func NewNumber(r *big.Rat) *Node { return finish(&Node{op: OpNumber, value: new(big.Rat).Set(r)}) }

// NewParam returns a reference to a scalar or vector parameter.
func NewParam(name string, vector bool) *Node {
	return finish(&Node{op: OpParam, name: name, vector: vector})
}

// NewCounter returns a reference to the index of a series.
func NewCounter(name string) *Node { return finish(&Node{op: OpCounter, name: name}) }

// finish works out what a node caches about its tree.
func finish(n *Node) *Node {
	n.size = 1
	for _, arg := range n.args {
		n.uses |= arg.uses
		n.size = int(min(int64(n.size)+int64(arg.size), math.MaxInt32/4))
	}
	switch ops[n.op].shape {
	case vector:
		n.vector = true
	case byElement:
		n.vector = slices.ContainsFunc(n.args, (*Node).IsVector)
	case asFirst:
		n.vector = n.args[0].vector
	}
	switch n.op {
	case OpX:
		n.uses = UsesX
	case OpY:
		n.uses = UsesY
	case OpParam:
		n.uses = UsesParam
	case OpCounter:
		n.uses = UsesCounter
	case OpDim:
		n.uses = n.uses&^(UsesX|UsesY) | UsesDim
	case OpNormalize:
		n.size *= 3
		if n.Uses(UsesX | UsesY) {
			n.uses |= UsesX | UsesY
		}
	}
	n.key = digest(n)
	return n
}

// digest is cryptographic because proofs rest on equal keys meaning equal trees.
func digest(n *Node) Key {
	text := append(make([]byte, 0, 64), byte(n.op), 0)
	if n.vector {
		text[1] = 1
	}
	text = append(text, n.name...)
	if n.value != nil {
		text = n.value.Denom().Append(append(n.value.Num().Append(text, 16), '/'), 16)
	}
	for _, arg := range n.args {
		text = append(text, arg.key[:]...)
	}
	sum := sha256.Sum256(text)
	return Key(sum[:])
}

// Op returns the node's operation.
func (n *Node) Op() Op { return n.op }

// Arg returns argument i.
func (n *Node) Arg(i int) *Node { return n.args[i] }

// Args returns a copy of the arguments.
func (n *Node) Args() []*Node { return slices.Clone(n.args) }

// Name returns the name of a parameter or counter, and otherwise "".
func (n *Node) Name() string { return n.name }

// Rat returns a copy of a number's value, and otherwise nil.
func (n *Node) Rat() *big.Rat {
	if n.value == nil {
		return nil
	}
	return new(big.Rat).Set(n.value)
}

// IsVector reports whether the value is a vector and not a scalar.
func (n *Node) IsVector() bool { return n.vector }

// Uses reports whether the tree mentions any member of set.
func (n *Node) Uses(set Uses) bool { return n.uses&set != 0 }

// Size counts the nodes of the tree as if none were shared, and the argument of
// normalize three times. The count stops growing far beyond any usable size.
func (n *Node) Size() int { return n.size }

// Key returns the tree's key.
func (n *Node) Key() Key { return n.key }

// Equal reports whether the trees are the same, positions aside.
func (n *Node) Equal(m *Node) bool { return n.key == m.key }

// Pos returns where the node was typed. The parts of a named kernel stand at its call.
func (n *Node) Pos() Pos { return n.pos }

// At returns the same expression with another position.
func (n *Node) At(pos Pos) *Node {
	moved := *n
	moved.pos = pos
	return &moved
}

// Map returns n with f applied to each argument. It keeps the position, and
// returns n itself when f changes nothing.
func (n *Node) Map(f func(*Node) *Node) *Node {
	args := make([]*Node, len(n.args))
	for i, arg := range n.args {
		args[i] = f(arg)
	}
	if slices.Equal(args, n.args) {
		return n
	}
	mapped := New(n.op, args...)
	mapped.pos = n.pos
	return mapped
}
