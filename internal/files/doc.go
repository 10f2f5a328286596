// Package files is the stage that reads and writes what users keep, with a
// package for each format: table, npy, libsvm, market, arff, gslib and model.
// Package datafile tells a data file's format and calls its reader, which takes bytes through scan and
// fills a dataset.Data. The stage knows nothing of flags or back ends.
package files
