package simplify_test

import (
	"fmt"
	"os"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/kexpr/kexpr/simplify"
)

// verdictAndOrder writes an answer as the gallery does.
func verdictAndOrder(v *simplify.Validity) string {
	if v.Verdict == simplify.PSD && v.Conditional != nil && *v.Conditional == 0 || v.Verdict != simplify.PSD && v.Conditional == nil {
		return string(v.Verdict)
	}
	return fmt.Sprintf("%s, order %d", v.Verdict, *v.Conditional)
}

func TestGallery(t *testing.T) {
	page, err := os.ReadFile("../docs/gallery.md")
	if err != nil {
		t.Fatal(err)
	}
	rows := regexp.MustCompile("(?m)^\\| `.* \\| `(.*)` \\| (\\d*) ?\\| (.*) \\|$").FindAllStringSubmatch(string(page), -1)
	if want := strings.Count(string(page), "\n| `"); len(rows) != want || want == 0 {
		t.Fatalf("read %d of %d rows", len(rows), want)
	}
	for _, row := range rows {
		t.Run("", func(t *testing.T) {
			t.Parallel()
			dim, _ := strconv.Atoi(row[2])
			v, err := simplify.Check(t.Context(), program(t, row[1]), simplify.Dim(dim))
			if err != nil || verdictAndOrder(v) != row[3] {
				t.Errorf("%s: got %v, %v", row[0], v, err)
			}
		})
	}
}

func TestConditionalOrders(t *testing.T) {
	t.Parallel()
	for source, want := range map[string]int{
		"-sqrt(sqdist(x,y) + c^2)":                         1,
		"-log(1 + dist(x,y)^1.5)":                          1,
		"gaussian(x,y) - 0.1":                              1,
		"a*thinplate(x/l,y/l) + gaussian(x,y) - dist(x,y)": 2,
		"let r = dist(x,y); if(r > 0, r^2*log(r), 0)":      2,
		"let r = dist(x,y)/l; if(r > 0, r^2*log(r), 0)":    2,
		"abs(x[0] - y[0])^3":                               2,
		"(1 + sqdist(x,y))^1.5":                            2,
		"sqdist(x,y)":                                      2,
		"-dot(x,y)":                                        2,
		"-sqdist(x,y)*thinplate(x,y)":                      3,
		"let r = dist(x,y); if(r > 0, -r^4*log(r), 0)":     3,
		"dist(x,y)^7":                                      4,
		"dist(x,y)":                                        0,
		"-thinplate(x,y)":                                  0,
		"-dist(x,y)^3":                                     0,
		"dist(sin(x),sin(y))^3":                            0,
		"l1dist(x,y)^3":                                    0,
		"tanh(dot(x,y))":                                   0,
		"let r = dist(x,y); if(r > 0, -log(r), 0)":         0,
		"sqdist(x,y)*log(dist(x,y))":                       0,
		"x[0]":                                             0,
	} {
		got := 0
		if v := checked(t, source, nil); v.Conditional != nil {
			got = *v.Conditional
		}
		if got != want {
			t.Errorf("%s: got the order %d, want %d (0 is none)", source, got, want)
		}
	}
}

func TestAnswersPrintAsText(t *testing.T) {
	result, err := simplify.Simplify(t.Context(), program(t, "gaussian(x,y,0.134)"))
	if err != nil {
		t.Fatal(err)
	}
	for got, want := range map[string]string{
		fmt.Sprint(result):                        "exp(-sqdist(x, y)/0.035912), which is gaussian(x, y, 0.134)",
		fmt.Sprint(checked(t, "a*dot(x,y)", nil)): "psd (assuming a > 0)",
		fmt.Sprint(checked(t, "2", nil).Steps):    "[2  [positive semi-definite: a constant that is not negative]]",
		fmt.Sprint(checked(t, "-dist(x,y)", nil)): "not-psd: a Gram matrix has the eigenvalue -1, on the points [0], [1]; conditionally positive semi-definite of order 1",
		fmt.Sprint(simplify.Proof{Verdict: "disproved", Counterexample: &simplify.Counterexample{X: []float64{1}, Y: []float64{2}, Params: map[string][]float64{"a": {3}}, Left: 1}}): "disproved: at x = [1], y = [2], a = 3, the left side is 1 and the right side is 0",
	} {
		if got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
