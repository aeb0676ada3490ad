package heap

// This file copies whole arenas.

import "slices"

// A Page is an immutable part of an Image. Images share the pages that did not change between them.
type Page = [PageSize]byte

// An Image is the content of an arena at one moment, with the Go values that it held.
type Image struct {
	Pages []*Page
	Fresh int // pages not shared with the image before
	hosts []any
}

// Bytes returns a view of the whole arena.
func (h *Heap) Bytes() []byte { return h.region[:h.Root().end] }

// TakeImage copies the arena. It shares what it can with previous, which may be nil.
func (h *Heap) TakeImage(previous *Image) *Image {
	h.ReleaseScratch()
	content := h.Bytes()
	image := &Image{Pages: make([]*Page, len(content)/PageSize), hosts: slices.Clone(h.hosts)}
	for i := range image.Pages {
		page := (*Page)(content[i*PageSize:])
		if previous != nil && i < len(previous.Pages) && *previous.Pages[i] == *page {
			image.Pages[i] = previous.Pages[i]
		} else {
			image.Pages[i] = (*Page)(slices.Clone(page[:]))
			image.Fresh++
		}
	}
	return image
}

// Restore replaces the content of the arena with an image, and reports whether it fits.
func (h *Heap) Restore(image *Image) bool {
	return h.replace(len(image.Pages)*PageSize, image.hosts, func() {
		for i, page := range image.Pages {
			*(*Page)(h.region[i*PageSize:]) = *page
		}
	})
}

// CopyFrom replaces the content of the arena with another's, and reports whether it fits.
func (h *Heap) CopyFrom(other *Heap) bool {
	other.ReleaseScratch()
	return h.replace(len(other.Bytes()), other.hosts, func() { copy(h.region, other.Bytes()) })
}

func (h *Heap) replace(size int, hosts []any, fill func()) bool {
	if !h.commit(size) {
		return false
	}
	h.ReleaseScratch()
	if end := h.Root().end; end > Ref(size) {
		h.discard(Ref(size), end)
	}
	fill()
	h.hosts = append(h.hosts[:0], hosts...)
	h.epoch++
	h.Unpin()
	return true
}
