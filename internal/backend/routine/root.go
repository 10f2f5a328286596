package routine

// SqrtAlone returns the square root for code that has little else to do, and
// would wait for the divider. The bits are those of Sqrt.
func (f *Writer) SqrtAlone(x Vec) Vec { return f.sharedSqrt(x, len(x)*3/4) }

// sharedSqrt has the multipliers take the roots of the first n vectors, while the divider does the rest.
func (f *Writer) sharedSqrt(x Vec, n int) Vec {
	if n == 0 || f.Precision != Float64 || !f.Has(RootEstimate) {
		return f.sqrt(x)
	}
	rest := f.sqrt(x[n:])
	return append(f.newtonSqrt(x[:n]), rest...)
}

// newtonSqrt rounds both ends of an interval about the root. Where they differ,
// and for 0 and all that is extreme, the divider decides.
func (f *Writer) newtonSqrt(x Vec) Vec {
	inverse := f.op(RootEstimate, x)
	root, half := f.Mul(x, inverse), f.Mul(inverse, f.Const(0.5))
	short := f.op(NegMulAdd, root, half, f.Const(0.5))
	root, half = f.MulAdd(root, short, root), f.MulAdd(half, short, half) // each to 27 bits
	root = f.MulAdd(f.op(NegMulAdd, root, root, x), half, root)           // to 52
	// The last step is off by less than x·2**-78 in the residual, or by its underflow.
	residual, margin := f.op(NegMulAdd, root, root, x), f.MulAdd(x, f.Const(0x1p-76), f.Const(0x1p-1022))
	low, high := f.Var(f.MulAdd(f.Sub(residual, margin), half, root)), f.MulAdd(f.Add(residual, margin), half, root)
	f.rarely(f.compare(low, NotEqual, high), func() { f.Set(low, f.sqrt(x)) })
	return low
}
