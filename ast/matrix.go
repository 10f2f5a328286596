package ast

import "math/big"

// Trees have no operation for a matrix. The printers recognise its rows and its products.

// Row returns row i, from 0, of the vector n read as a matrix of so many rows. It is a slice
// whose ends are fractions of dim(n). For a parameter, that prints as A[i, :].
func (n *Node) Row(i, rows int) *Node {
	whole := func(k int) *Node { return NewNumber(big.NewRat(int64(k), 1)) }
	start := func(row int) *Node { return New(OpDiv, New(OpMul, whole(row), New(OpDim, n)), whole(rows)) }
	return New(OpSlice, n, start(i), start(i+1))
}

// AsRow undoes [Node.Row] for a parameter, and returns that parameter. If n is no such row, matrix is nil.
func (n *Node) AsRow() (matrix *Node, i, rows int) {
	if n.op != OpSlice || n.args[0].op != OpParam || n.args[1].op != OpDiv || n.args[1].args[0].op != OpMul {
		return nil, 0, 0
	}
	small := func(k *Node) int {
		if k.op != OpNumber || k.value.Num().BitLen() > 30 {
			return -1
		}
		return int(k.value.Num().Int64())
	}
	matrix, i, rows = n.args[0], small(n.args[1].args[0].args[0]), small(n.args[1].args[1])
	if i < 0 || i >= rows || !n.Equal(matrix.Row(i, rows)) {
		return nil, 0, 0
	}
	return matrix, i, rows
}

// asProduct takes A @ v apart, where A is a parameter or is written out. It
// returns the parameter or the vector of the rows, and nil for any other node.
func (n *Node) asProduct() (matrix, v *Node) {
	if n.op != OpVector || n.args[0].op != OpDot || !n.args[0].args[1].vector {
		return nil, nil
	}
	first, v := n.args[0].args[0], n.args[0].args[1]
	matrix, _, count := first.AsRow()
	named, written := matrix != nil && count == len(n.args), len(n.args) > 1
	var rows []*Node
	for i, item := range n.args {
		if item.op != OpDot || !item.args[1].Equal(v) {
			return nil, nil
		}
		row := item.args[0]
		named = named && row.Equal(matrix.Row(i, count))
		written = written && row.op == OpVector && len(row.args) == len(first.args) && !row.isProduct()
		rows = append(rows, row)
	}
	switch {
	case named:
		return matrix, v
	case written:
		return New(OpVector, rows...), v
	}
	return nil, nil
}

func (n *Node) isProduct() bool {
	matrix, _ := n.asProduct()
	return matrix != nil
}
