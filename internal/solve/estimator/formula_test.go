package estimator

import "testing"

func TestDescribeKernelFillsInArguments(t *testing.T) {
	for source, want := range map[string]string{
		"gaussian(x, y)":                     "exp(-sqdist(x, y)/2), which is gaussian(x, y, 1)",
		"laplacian(x, y)":                    "exp(-1/4*l1dist(x, y)), which is laplacian(x, y, 1/4)",
		"polynomial(x, y, 1, 1, 0)":          "dot(x, y), which is linear(x, y)",
		"param a = 3; a*matern12(x, y) + 1":  "a*exp(-dist(x, y)) + 1, a = 3",
		"sqnorm(x - 1)*sqnorm(y - 1) + x[0]": "sqnorm(x - 1)*sqnorm(y - 1) + x[0]",
	} {
		if got := DescribeKernel(t.Context(), trainer(source, false).Program, 4); got != want {
			t.Errorf("%s is shown as %s, want %s", source, got, want)
		}
	}
}
