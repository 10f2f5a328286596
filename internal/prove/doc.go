// Package prove is the stage that tries claims on numbers. It lies above
// lowering because its search runs on the tape. The rules that derive validity,
// which lowering asks in turn, are in package validity.
package prove
