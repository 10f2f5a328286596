// Package features is the stage that derives feature maps and bounds their
// errors: factorisation, power series, monomials and spectra. It knows nothing
// of processors.
package features
