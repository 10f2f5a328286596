// Generate writes the tile engine's primitives, in portable Go and in assembly,
// to the current directory. "go generate ./internal/backend/tile" runs it.
package main

import (
	"errors"
	"log"

	"github.com/kexpr/kexpr/internal/backend/arch/checkin"
)

func main() {
	tile := checkin.Package{Name: "tile", Table: "primitives", Imports: []string{"github.com/kexpr/kexpr/internal/backend/tile/primitive"}}
	if err := errors.Join(tile.Portable(portable(), "math"), tile.Assemble(assemble)); err != nil {
		log.Fatal(err)
	}
}
