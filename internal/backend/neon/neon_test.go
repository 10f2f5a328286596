package neon

import (
	"encoding/binary"
	"math/rand/v2"
	"testing"

	"golang.org/x/arch/arm64/arm64asm"

	"github.com/kexpr/kexpr/internal/backend/vector"
)

// Each word must be, to an independent decoder, what its comment says.
func TestEncodings(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for _, e := range encodings {
		for _, p := range []vector.Precision{vector.Float32, vector.Float64} {
			for range 40 {
				r := rng.Perm(32) // distinct, or the decoder would print an alias
				word, text := e.assemble(p, r[0], r[1], r[2], 1+rng.IntN(int(p)-1))
				decoded, err := arm64asm.Decode(binary.LittleEndian.AppendUint32(nil, word))
				if got := arm64asm.GNUSyntax(decoded); err != nil || got != text {
					t.Fatalf("%#08x is %q (%v), want %q", word, got, err, text)
				}
			}
		}
	}
}
