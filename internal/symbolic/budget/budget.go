// Package budget bounds a derivation by a count of its work and not by time, so
// that answers do not depend on the machine.
package budget

import (
	"context"
	"math"
)

// A Budget allows so much work, in a unit of its user's choice, and none once its
// context is done. Its copies and shares all draw on one account.
type Budget struct {
	*account
	start, end int
}

type account struct {
	ctx   context.Context
	spent int
}

// Unlimited is the work for a budget that only its shares bound.
const Unlimited = math.MaxInt - 1

// New returns a budget for so much work.
func New(ctx context.Context, work int) Budget { return Budget{&account{ctx: ctx}, 0, work} }

// Share returns a budget that ends when so much more is spent, or sooner with b.
func (b Budget) Share(work int) Budget {
	return Budget{b.account, b.spent, b.spent + min(work, b.end-b.spent)}
}

// Spend charges for work, and reports whether it may be done. Work that is
// refused costs only what was left, so a share cannot use up the whole.
func (b Budget) Spend(work int) bool {
	b.spent += max(0, min(work, b.end+1-b.spent))
	return !b.Exhausted()
}

// Exhausted reports whether more was asked for than there is, or the context is done.
func (b Budget) Exhausted() bool { return b.spent > b.end || b.ctx.Err() != nil }

// Left returns how much more may be spent.
func (b Budget) Left() int { return max(0, b.end-b.spent) }

// Used returns the fraction of b that is spent.
func (b Budget) Used() float64 { return float64(b.spent-b.start) / float64(b.end-b.start) }
