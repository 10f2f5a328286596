//go:build !linux && !darwin

package main

func fenced[T any](s []T, _ bool) []T { return s }
