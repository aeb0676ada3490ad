// Package source answers "which source is this?" for the debugger, the tracer, the profiler and coverage.
//
// A chunk has a name and a text. A File has a canonical path, and a Version for each text that is loaded under its
// name: reloads, fragments of a template, or what a loader made from it. A Catalog ties them together. It has a lock
// of its own, needs no debugger, and keeps nothing alive: what it knows of a chunk goes when the chunk does.
package source
