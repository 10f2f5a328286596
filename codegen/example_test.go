package codegen_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/kexpr/kexpr/codegen"
	"github.com/kexpr/kexpr/grammar"
)

func ExampleGenerate() {
	dir, err := os.MkdirTemp("", "kernels")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)

	p, err := grammar.Parse("gaussian(x, y, sigma)")
	if err != nil {
		log.Fatal(err)
	}
	ctx := context.Background()
	out, err := codegen.Generate(ctx, p, "Gauss", filepath.Join(dir, "gauss.go"), codegen.Package("kernels"), codegen.Dim(3))
	if err != nil {
		log.Fatal(err)
	}
	if err := out.Write(ctx); err != nil {
		log.Fatal(err)
	}
	for _, file := range out.Files {
		fmt.Println(filepath.Base(file.Path))
	}
	// Output:
	// gauss.go
	// gauss_kexpr.go
	// gauss_kexpr_amd64.go
	// gauss_kexpr_amd64.s
	// gauss_kexpr_arm64.go
	// gauss_kexpr_arm64.s
	// gauss_kexpr_other.go
}

func ExampleGenerateModel() {
	const model = `{"version": 1, "kind": "regression", "kernel": "rbf(x, y)", "columns": {"width": 2},
		"points": [[0, 0], [1, 2]], "weights": [[1.5], [-0.5]], "intercepts": [10]}`

	out, err := codegen.GenerateModel(context.Background(), []byte(model), "Price", "price.go", codegen.Package("shop"), codegen.NoAssembly())
	if err != nil {
		log.Fatal(err)
	}
	for _, file := range out.Files {
		fmt.Println(file.Path)
	}
	// Output:
	// price.go
	// price_kexpr.go
	// price_kexpr.bin
}

// A test can make sure that the files in a repository are those that its program gives.
func ExampleOutput_Stale() {
	p, err := grammar.Parse("matern52(x, y, length)")
	if err != nil {
		log.Fatal(err)
	}
	out, err := codegen.Generate(context.Background(), p, "Matern", "matern.go", codegen.Package("kernels"), codegen.NoAssembly())
	if err != nil {
		log.Fatal(err)
	}
	stale, err := out.Stale()
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(stale) // neither has been written yet
	// Output: [matern.go matern_kexpr.go]
}
