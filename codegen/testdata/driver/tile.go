package main

import "reflect"

// fenceTile makes a tile function work on slices that each end at a guard page,
// where otherwise most are in the run time's own buffers. J is a copy of rt.Job.
func fenceTile[T float, J any](tile func(*J) bool, width int) func(*J) bool {
	return func(job *J) bool {
		copied := *job
		fields := reflect.ValueOf(&copied).Elem()
		slice := func(name string) *[]T { return fields.FieldByName(name).Addr().Interface().(*[]T) }
		number := func(name string) int { return int(fields.FieldByName(name).Int()) }

		out := (*slice("Out"))[:number("Rows")]
		if *slice("V") == nil {
			out = (*slice("Out"))[:(number("Rows")-1)*number("Stride")+number("Panels")*width]
		}
		*slice("Out") = out
		for _, name := range []string{"Out", "X", "Y", "Uniform", "V", "XNorms", "YNorms"} {
			*slice(name) = fenced(*slice(name), true)
		}
		defer copy(out, *slice("Out"))
		return tile(&copied)
	}
}
