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
	// gauss_kexpr_other.go
}
