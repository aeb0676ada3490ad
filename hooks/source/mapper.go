package source

// This file translates lines between a file and a chunk that was loaded from it.

// A Mapper translates lines between a text of a file and a chunk. It returns 0 for a line that the other side lacks.
type Mapper interface {
	ToChunk(fileLine int) int
	ToFile(chunkLine int) int
}

type identity struct{}

func (identity) ToChunk(line int) int { return line }
func (identity) ToFile(line int) int  { return line }

// loaderMapper relates a file to what a loader made from it. Loaders keep lines in place as a rule, for the sake of
// error messages. One that does not, as by adding a header, shows in the lines that it has left as they were.
func loaderMapper(file, chunk *Text) Mapper {
	if file == nil || file == chunk {
		return identity{}
	}
	if toChunk := Compare(file, chunk); toChunk.shifted {
		return shiftingLoader{toChunk, Compare(chunk, file)}
	}
	return identity{}
}

type shiftingLoader struct{ toChunk, toFile *Diff }

func (m shiftingLoader) ToChunk(line int) int { return followOrZero(m.toChunk, line) }
func (m shiftingLoader) ToFile(line int) int  { return followOrZero(m.toFile, line) }

func followOrZero(d *Diff, line int) int {
	if followed, found := d.Follow(line); found {
		return followed
	}
	return 0
}

// afterEdits starts from another text of the file than the one that was loaded.
type afterEdits struct {
	edits  *Diff // from the text that was loaded
	loader Mapper
}

func (m afterEdits) ToChunk(line int) int { return m.loader.ToChunk(m.edits.InOld(line)) }
func (m afterEdits) ToFile(line int) int  { return m.edits.InNew(m.loader.ToFile(line)) }
