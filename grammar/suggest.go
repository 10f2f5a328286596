package grammar

import "strings"

// synonyms are other libraries' names for things, too far off for spelling to find.
var synonyms = map[string]string{
	"ln": "log", "poly": "polynomial", "inner": "dot", "len": "dim", "product": "prod",
	"arcsin": "asin", "arccos": "acos", "arctan": "atan", "gauss": "gaussian", "rationalquadratic": "rq",
}

// suggest returns "; did you mean ...?" with the first of the nearest known names, or "".
func suggest(word string, known []string) string {
	if len(word) > 64 {
		return ""
	}
	word = strings.ToLower(word)
	best, least := "", min(len(word), 2+len(word)/4)
	for _, candidate := range known {
		distance := editDistance(word, strings.ToLower(candidate))
		if candidate == synonyms[word] {
			distance = 0
		}
		if distance < least {
			best, least = candidate, distance
		}
	}
	if best == "" {
		return ""
	}
	return "; did you mean " + best + "?"
}

// editDistance counts insertions, deletions, replacements and swaps of neighbours.
func editDistance(a, b string) int {
	cost := make([][]int, len(a)+1)
	for i := range cost {
		cost[i] = make([]int, len(b)+1)
		for j := range cost[i] {
			switch {
			case i == 0 || j == 0:
				cost[i][j] = i + j
			case a[i-1] == b[j-1]:
				cost[i][j] = cost[i-1][j-1]
			case i > 1 && j > 1 && a[i-1] == b[j-2] && a[i-2] == b[j-1]:
				cost[i][j] = cost[i-2][j-2] + 1
			default:
				cost[i][j] = min(cost[i-1][j], cost[i][j-1], cost[i-1][j-1]) + 1
			}
		}
	}
	return cost[len(a)][len(b)]
}
