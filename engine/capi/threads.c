//go:build cgo && (linux || darwin)

// This file keeps Go's threads small under "ulimit -v". In a program with cgo, glibc reserves 64 MiB
// for the malloc of each, until there is no room for the next thread's stack, which Go cannot survive.

#include <stdlib.h>

#ifdef __GLIBC__
#include <malloc.h>
#include <sys/resource.h>

static void __attribute__((constructor(101))) share_malloc(void) {
	struct rlimit limit;
	if (getrlimit(RLIMIT_AS, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY) mallopt(M_ARENA_MAX, 1);
}
#endif
