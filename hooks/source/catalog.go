package source

// This file finds the file of a chunk or of a path.

import (
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"weak"

	"github.com/luadbg/luadbg/engine/inspect"
)

// A Catalog knows files and the chunks that were loaded from them. It is safe for concurrent use.
type Catalog struct {
	folder string // the working one at the start, canonical

	mu       sync.Mutex
	files    map[string]weak.Pointer[File]            // by canonical path, with its case folded
	chunks   map[weak.Pointer[inspect.Chunk]]*Version // nil for a chunk that has no file
	embedded func(path string) bool
}

// NewCatalog returns an empty Catalog.
func NewCatalog() *Catalog {
	return &Catalog{
		folder: Canonical("."),
		files:  map[string]weak.Pointer[File]{},
		chunks: map[weak.Pointer[inspect.Chunk]]*Version{},
	}
}

// SetEmbedded says which paths name files although they do not exist, as when a host has its scripts built in.
func (c *Catalog) SetEmbedded(embedded func(path string) bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.embedded = embedded
}

// FileAt returns the file at a path, which need not exist. All spellings of one file give the same pointer, for as
// long as anyone holds it.
func (c *Catalog) FileAt(path string) *File {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.fileAt(path)
}

// maxSpellings bounds a file's list, since a program can spell a path in endless ways.
const maxSpellings = 8

func (c *Catalog) fileAt(path string) *File {
	resolved := Canonical(path)
	key := foldCase(resolved)
	f := c.files[key].Value()
	if f == nil {
		f = &File{catalog: c, path: resolved, versions: map[string]*Version{}}
		c.files[key] = weak.Make(f)
		runtime.AddCleanup(f, c.forgetFile, key)
	}
	if len(f.spellings) < maxSpellings && !slices.Contains(f.spellings, path) {
		f.spellings = append(f.spellings, path)
	}
	return f
}

func (c *Catalog) forgetFile(key string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.files[key].Value() == nil {
		delete(c.files, key)
	}
}

// FileOf returns the file of a chunk, or nil if it has none. See VersionOf.
func (c *Catalog) FileOf(chunk *inspect.Chunk) *File {
	if v := c.VersionOf(chunk); v != nil {
		return v.file
	}
	return nil
}

// VersionOf returns a chunk's text as a version of its file, or nil if it has no file. A chunk named "@path" has one
// if the path exists. One named "path" or "=path" has one if that file also has the chunk's text.
//
// Only the first call for a chunk looks at the disk, and its answer stands. Make it as the chunk is loaded: a relative
// name means what it meant then.
func (c *Catalog) VersionOf(chunk *inspect.Chunk) *Version {
	path, declared := pathIn(chunk)
	if path == "" {
		return nil
	}
	key := weak.Make(chunk)
	c.mu.Lock()
	defer c.mu.Unlock()
	v, seen := c.chunks[key]
	if seen {
		return v
	}
	v = c.identify(path, declared, chunk.Text)
	if v != nil {
		v.chunks++
	}
	c.chunks[key] = v
	runtime.AddCleanup(chunk, c.forgetChunk, key)
	return v
}

// pathIn returns the path that a chunk's name may be, or "". Declared is whether the name says that it is one.
func pathIn(chunk *inspect.Chunk) (path string, declared bool) {
	if path, declared = strings.CutPrefix(chunk.Name, "@"); declared {
		return path, true
	}
	if chunk.Text == "" || chunk.Name == chunk.Text {
		return "", false
	}
	return strings.TrimPrefix(chunk.Name, "="), false
}

func (c *Catalog) identify(path string, declared bool, text string) *Version {
	info, err := os.Stat(path)
	exists := err == nil && info.Mode().IsRegular()
	if !exists && (!declared || c.embedded == nil || !c.embedded(path)) {
		return nil
	}
	f := c.fileAt(path)
	if v := f.versions[text]; v != nil {
		return v
	}
	onDisk, err := ReadScript(f.path)
	if !declared && onDisk != text {
		return nil
	}
	v := &Version{file: f, text: text, transformed: err == nil && text != "" && text != onDisk}
	f.versions[text] = v
	return v
}

func (c *Catalog) forgetChunk(key weak.Pointer[inspect.Chunk]) {
	c.mu.Lock()
	defer c.mu.Unlock()
	v := c.chunks[key]
	delete(c.chunks, key)
	if v == nil {
		return
	}
	v.chunks--
	if v.chunks == 0 {
		delete(v.file.versions, v.text)
	}
}

// A File is a script on the disk, however its path is spelled.
type File struct {
	catalog *Catalog
	path    string

	// These change under catalog.mu.
	spellings []string
	versions  map[string]*Version // by text
}

// Path returns the canonical path: absolute, and without links.
func (f *File) Path() string { return f.path }

// ShortPath returns the path for reports, with forward slashes. It is relative if the file is under the folder that
// was the working one when the Catalog was made.
func (f *File) ShortPath() string {
	if relative, err := filepath.Rel(f.catalog.folder, f.path); err == nil && filepath.IsLocal(relative) {
		return filepath.ToSlash(relative)
	}
	return filepath.ToSlash(f.path)
}

// Spellings returns the paths by which the file has been asked for or loaded, earliest first.
func (f *File) Spellings() []string {
	f.catalog.mu.Lock()
	defer f.catalog.mu.Unlock()
	return slices.Clone(f.spellings)
}

// Read returns the file's text as it is on the disk now. See ReadScript.
func (f *File) Read() (string, error) { return ReadScript(f.path) }

// A Version is one text that was loaded under a file's name. All live chunks with that text share it.
type Version struct {
	file        *File
	text        string
	transformed bool
	chunks      int // how many are alive; changes under catalog.mu
}

// File returns the file that this is a version of.
func (v *Version) File() *File { return v.file }

// Text returns the text as it was compiled. It is empty for bytecode.
func (v *Version) Text() string { return v.text }

// Transformed reports whether the text differed from the file when it was loaded, so that a loader must have made it.
func (v *Version) Transformed() bool { return v.transformed }
