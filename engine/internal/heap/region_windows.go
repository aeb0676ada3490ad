package heap

// This file reserves and commits address space on Windows.

import (
	"math"
	"unsafe"

	"golang.org/x/sys/windows"
)

func systemLimits() (addressSpace, data int64) { return 64 << 40, math.MaxInt64 }

func processLimit() int64 { return math.MaxInt64 }

func address(pages []byte) uintptr { return uintptr(unsafe.Pointer(&pages[0])) }

func mapRegion(size int) ([]byte, error) {
	start, err := windows.VirtualAlloc(0, uintptr(size), windows.MEM_RESERVE, windows.PAGE_NOACCESS)
	if err != nil {
		return nil, err
	}
	return unsafe.Slice((*byte)(unsafe.Add(nil, start)), size), nil
}

func unmapRegion(region []byte) { _ = windows.VirtualFree(address(region), 0, windows.MEM_RELEASE) }

func commitPages(pages []byte) error {
	_, err := windows.VirtualAlloc(address(pages), uintptr(len(pages)), windows.MEM_COMMIT, windows.PAGE_READWRITE)
	return err
}

func preferHugePages([]byte) {}

// discardPages keeps the pages: committing them again could fail.
func discardPages(pages []byte) { clear(pages) }
