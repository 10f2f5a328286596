package rt

// Norms is norms for a back end that packs its own points.
func Norms[T Float](d Distance, slots []T) (term, floor T) { return norms(d, slots) }
