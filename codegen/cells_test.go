package codegen_test

import (
	"testing"

	"github.com/kexpr/kexpr/codegen"
)

func TestModelsReadDatesAndCategories(t *testing.T) {
	const coded = `{"version": 2, "kind": "regression", "kernel": "dot(x, y)", "intercepts": [0], "weights": [[1]], "points": [[1, 10, 100, 1000, 10000]],
"columns": {"width": 5, "names": ["day", "town", "town", "grade", "open"], "coded": [{"at": 0, "kind": "date"},
{"at": 1, "kind": "one-hot", "categories": ["\"}", "Oslo"]}, {"at": 3, "kind": "categorical", "categories": ["1", "2", "3"]}]}}`
	m := newModule(t)
	out, err := codegen.GenerateModel(t.Context(), []byte(coded), "Price", m.path("price.go"), codegen.Package("main"))
	check(t, err)
	check(t, out.Write(t.Context()))
	m.write("main.go", `package main

import "fmt"

func main() {
	var p Price
	fmt.Println(p.Fields(), p.Columns())
	x, _ := p.Point("1970-01-02T12:00Z", "Oslo", "3.0", "TRUE")
	fmt.Println(p.Predict(x))
	fmt.Println(p.Point("1970-01-02", "Rome", "1", "0"))
}
`)
	const want = `[day town grade open] [day town="} town=Oslo grade open]
12101.5 <nil>
[] model Price: town: "Rome" is not a category that the model has seen
`
	if got := string(m.run(nil, "go", "run", ".")); got != want {
		t.Errorf("got %s", got)
	}
}
