// Package release guards what the project promises from one release to the next: the
// exported API, what importing it links, and which stage may import which.
package release
