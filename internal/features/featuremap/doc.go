// Package featuremap derives, bounds, saves and applies feature maps. Package
// expand is its public face.
//
// A kernel is taken apart once, as an Expansion. That gives bounds at any degree,
// and a Cut at one degree, whose Series is the form that is applied and saved.
// A Map holds one of four methods: a series, a sketch of one, Fourier features or
// Nyström features. Each is plain data that compiles to a transformer, and each
// passes a trial against the kernel when it is made and when it is read.
package featuremap
