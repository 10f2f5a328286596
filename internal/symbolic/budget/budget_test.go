package budget

import (
	"context"
	"testing"
)

func TestSharesDrawOnTheWhole(t *testing.T) {
	whole := New(t.Context(), 100)
	share := whole.Share(10)
	if !share.Spend(5) || share.Used() != 0.5 || whole.Left() != 95 {
		t.Errorf("%v of the share is used, and %d of the whole is left", share.Used(), whole.Left())
	}
	if share.Spend(Unlimited) || share.Spend(0) || whole.Left() != 89 {
		t.Errorf("an overdrawn share goes on, or leaves %d of the whole", whole.Left())
	}
	if large := whole.Share(Unlimited); !large.Spend(89) || large.Spend(1) || !whole.Exhausted() || !whole.Share(10).Exhausted() {
		t.Error("a share does not end with the whole")
	}
}

func TestCancellingEndsABudget(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	b := New(ctx, Unlimited)
	if cancel(); b.Spend(1) {
		t.Error("work is allowed after cancelling")
	}
}
