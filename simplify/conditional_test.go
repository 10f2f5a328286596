package simplify_test

import (
	"strings"
	"testing"

	"github.com/kexpr/kexpr/simplify"
)

// Each answer may be unknown, but never the verdict that is listed.
func TestConditionalsGetNoWrongVerdict(t *testing.T) {
	t.Parallel()
	for source, wrong := range map[string]simplify.Verdict{
		"if(dist(x,y) < 1, 1, 0)":                                         simplify.PSD,
		"if(sqdist(x,y) == 0, 0, exp(-sqdist(x,y)))":                      simplify.PSD,
		"if(dot(x,y) < 0, 0, dot(x,y))":                                   simplify.PSD,
		"if(a < 1, dot(x,y), -dot(x,y))":                                  simplify.PSD,
		"if(x[0] < 0, log(x[0]), 1)*if(y[0] < 0, log(y[0]), 1)":           simplify.PSD,
		"if(0 < x[0], log(x[0]), 1)*if(0 < y[0], log(y[0]), 1)":           simplify.NotPSD,
		"if(sqdist(x,y) == 0, 1, 0)":                                      simplify.NotPSD,
		"if(a < 1, series(a^n, n, 0, inf), 1)*dot(x,y)":                   simplify.NotPSD,
		"if(x[0] < y[0], x[0], y[0]) == min(x[0], y[0])":                  simplify.Disproved,
		"if(x[0] == 0, 0, 1/x[0]) == div0(1, x[0])":                       simplify.Disproved,
		"if(x[0] == 37, 0, 1) == 1":                                       simplify.Proved,
		"if(0 < x[0], sqrt(x[0])^2, 0) == x[0]":                           simplify.Proved,
		"if(a < 1, series(a^n, n, 0, inf), 0) == if(a < 1, 1/(1 - a), 5)": simplify.Proved,
	} {
		var got simplify.Verdict
		if strings.HasSuffix(string(wrong), "proved") {
			got = proofOf(t, source, 0).Verdict
		} else {
			simplified(t, program(t, source)) // a wrong form or name would be contradicted
			got = checked(t, source, nil).Verdict
		}
		if got == wrong {
			t.Errorf("%s is %s", source, got)
		}
	}
}
