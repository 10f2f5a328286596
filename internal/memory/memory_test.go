package memory

import (
	"strings"
	"testing"
)

func TestCheck(t *testing.T) {
	if err := Check("a little", 2*trifle); err != nil {
		t.Error(err)
	}
	if err := Check("the matrix", 8e15); err == nil || !strings.HasPrefix(err.Error(), "the matrix needs 8000000.0 GB of memory, but only ") {
		t.Errorf("got %v", err)
	}
}
