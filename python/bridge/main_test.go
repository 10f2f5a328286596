package main

import (
	"context"
	"encoding/json"
	"strings"
	"testing"
)

// The tests in python/tests cover the rest, through Python.
func TestPanicBecomesFailure(t *testing.T) {
	operations["panic"] = func(context.Context, *request) (any, error) { panic("out of sorts") }
	start(1, []byte(`{"op": "panic"}`))
	c := object[call](1)
	for c.wait() < 0 {
	}
	var got failure
	if err := json.Unmarshal(c.reply, &got); err != nil || !c.failed || !got.Bug || !strings.Contains(got.Message, "out of sorts") {
		t.Errorf("got the reply %s (%v)", c.reply, err)
	}
	if release(1); objects.len() != 0 {
		t.Error("the call is still held")
	}
}
