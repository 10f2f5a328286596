package simplify_test

import (
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/kexpr/kexpr/grammar"
	"github.com/kexpr/kexpr/internal/release/slow"
	"github.com/kexpr/kexpr/simplify"
)

// table returns the lines of a file under testdata, without comments.
func table(t testing.TB, name string) []string {
	data, err := os.ReadFile("../testdata/" + name)
	if err != nil {
		t.Fatal(err)
	}
	var lines []string
	for line := range strings.Lines(string(data)) {
		if line = strings.TrimSpace(line); line != "" && line[0] != '#' {
			lines = append(lines, line)
		}
	}
	return lines
}

// claimOf splits a line of claims.txt.
func claimOf(line string) (want simplify.Verdict, dim int, claim string) {
	verdict, claim, _ := strings.Cut(line, " ")
	if first, rest, _ := strings.Cut(claim, " "); !strings.ContainsAny(rest[:1], "+-=") {
		if dim, err := strconv.Atoi(first); err == nil {
			return simplify.Verdict(verdict), dim, rest
		}
	}
	return simplify.Verdict(verdict), 0, claim
}

func proofOf(t testing.TB, claim string, dim int) *simplify.Proof {
	t.Helper()
	left, right, err := grammar.ParseClaim(claim)
	if err != nil {
		t.Fatalf("%s: %v", claim, err)
	}
	proof, err := simplify.Prove(t.Context(), left, right, simplify.Dim(dim))
	if err != nil {
		t.Fatalf("%s: %v", claim, err)
	}
	return proof
}

func TestClaims(t *testing.T) {
	t.Parallel()
	for _, line := range slow.Rows(table(t, "claims.txt")) {
		want, dim, claim := claimOf(line)
		if proof := proofOf(t, claim, dim); proof.Verdict != want {
			t.Errorf("%s: %s %s %+v", line, proof.Verdict, proof.Reason, proof.Counterexample)
		}
	}
}

// BenchmarkClaims reports how long the claims of the table take, one at a time.
func BenchmarkClaims(b *testing.B) {
	lines := table(b, "claims.txt")
	var times []float64
	for b.Loop() {
		for _, line := range lines {
			_, dim, claim := claimOf(line)
			start := time.Now()
			proofOf(b, claim, dim)
			if times = append(times, time.Since(start).Seconds()*1000); time.Since(start) > 50*time.Millisecond {
				b.Logf("%v: %s", time.Since(start), line)
			}
		}
	}
	slices.Sort(times)
	b.ReportMetric(times[len(times)/2], "median-ms")
	b.ReportMetric(times[len(times)*99/100], "p99-ms")
	b.ReportMetric(times[len(times)-1], "max-ms")
}
