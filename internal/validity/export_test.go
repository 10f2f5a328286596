package validity

import "testing"

// WithoutSample leaves the rules on their own for one test. The sample would hide most of their mistakes.
func WithoutSample(t *testing.T) {
	sizes := sampleSizes
	sampleSizes = nil
	t.Cleanup(func() { sampleSizes = sizes })
}
