// Package plot draws kernels and classifiers, in colours that readers with any
// common kind of colour blindness can tell apart.
package plot
