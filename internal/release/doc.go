// Package release has only tests. They guard what the project promises from
// one release to the next: the exported API, and what importing it links.
package release
