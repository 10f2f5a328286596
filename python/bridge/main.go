// Bridge is the shared library under the Python package, built with
// -buildmode=c-shared. The package is its only caller, and both ship together.
//
// A call is a request in JSON, which names an operation and points into NumPy's
// memory. It runs on a goroutine while Python waits in short turns, between
// which Python sees Ctrl-C. Python picks the number of every call and object
// before it asks for one, so an interrupt at any moment leaks nothing.
package main

import (
	"context"
	"encoding/json"
	"fmt"
	"runtime/debug"
	"sync"
	"time"

	"github.com/kexpr/kexpr/ast"
	"github.com/kexpr/kexpr/grammar"
	"github.com/kexpr/kexpr/internal/files/kx"
)

func main() {}

// A request has the arguments of all operations. Each reads those that it needs.
type request struct {
	Op      string
	Object  uint64 // the kernel or model to use
	Keep    uint64 // the number for a new one
	Source  string
	Params  map[string]kx.Value
	Fixed   []string // parameters that become constants
	Kind    string
	Names   []string
	Options map[string]float64
	Arrays  map[string]array
}

// An operation returns bytes, or something to be sent as JSON.
type operation func(context.Context, *request) (any, error)

var operations = map[string]operation{
	"count": func(context.Context, *request) (any, error) { return objects.len(), nil },

	"simplify": simplified, "prove": proved, "check": checked, "expand": expanded, "formula": formulaWith, "stationary": stationary,

	"compile": compile, "with": with, "transposed": transposed,
	"gram": gram, "diag": diag, "mul": mul, "grad": grad, "weighted": weightedGrad,

	"fit": fit, "load": load, "encode": encode, "save": save, "rank": rank,
	"predict": predict, "classify": classify, "probabilities": probabilities, "deviations": deviations,
	"centers": centers, "sum": sumChunk, "solve": solveSums,
}

// objects holds the kernels, models and running calls that Python refers to.
var objects table

type table struct{ sync.Map }

func (t *table) len() (n int) {
	for range t.Range {
		n++
	}
	return n
}

// object returns the object with that number, or nil.
func object[T any](id uint64) *T {
	held, _ := objects.Load(id)
	found, _ := held.(*T)
	return found
}

// A call is a request that is running or has its reply.
type call struct {
	cancel context.CancelFunc
	done   chan struct{}
	reply  []byte
	failed bool // so the reply is a failure
}

func start(id uint64, text []byte) {
	var r request
	err := json.Unmarshal(text, &r)
	ctx, cancel := context.WithCancel(context.Background())
	c := &call{cancel: cancel, done: make(chan struct{})}
	objects.Store(id, c)
	go func() {
		defer close(c.done)
		if err == nil {
			c.reply, err = r.run(ctx)
		}
		if c.failed = err != nil; c.failed {
			c.reply, _ = json.Marshal(failureOf(err))
		}
	}()
}

func (r *request) run(ctx context.Context) (reply []byte, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = bug(fmt.Sprintf("%v\n%s", cause, debug.Stack()))
		}
	}()
	result, err := operations[r.Op](ctx, r)
	if raw, ok := result.([]byte); ok || err != nil {
		return raw, err
	}
	return json.Marshal(result)
}

// wait returns the length of the reply, or -1 if there is none after a short while.
func (c *call) wait() int {
	select {
	case <-c.done:
		return len(c.reply)
	case <-time.After(50 * time.Millisecond):
		return -1
	}
}

// release forgets an object. It first stops a call, whose arrays are then no longer used.
func release(id uint64) {
	if c := object[call](id); c != nil {
		c.cancel()
		<-c.done
	}
	objects.Delete(id)
}

// program returns the request's kernel, with its parameters bound.
func (r *request) program() (*ast.Program, error) {
	p, err := grammar.Parse(r.Source)
	if err != nil {
		return nil, err
	}
	if p, err = kx.Bind(p, r.Params); err != nil {
		return nil, err
	}
	return p, kx.RefuseBareName(p)
}

func (r *request) threads() int { return int(r.Options["threads"]) }
