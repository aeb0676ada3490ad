package heap

// This file gives Linux advice on an arena's pages.

import "golang.org/x/sys/unix"

func preferHugePages(pages []byte) { _ = unix.Madvise(pages, unix.MADV_HUGEPAGE) }

func discardPages(pages []byte) {
	if unix.Madvise(pages, unix.MADV_DONTNEED) != nil {
		clear(pages)
	}
}
