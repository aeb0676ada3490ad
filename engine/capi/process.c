//go:build cgo && (linux || darwin)

// This file acts at the start and at the end of a host's process.

#include <signal.h>
#include <unistd.h>

#include "bridge.h"
#include "_cgo_export.h"

extern char **environ;

static bool has_prefix(const char *text, const char *prefix) { return strncmp(text, prefix, strlen(prefix)) == 0; }

// leave_environment removes the job, and this library from the front of LD_PRELOAD. It makes a new array, as Go's
// runtime is reading the old one on another thread.
static void leave_environment(void) {
	size_t count = 0, kept = 0;
	bool has_job = false;
	for (; environ != NULL && environ[count] != NULL; count++) has_job |= has_prefix(environ[count], "LUADBG_HOST=");
	char **clean = has_job ? calloc(count + 1, sizeof *clean) : NULL;
	if (clean == NULL) return;
	for (size_t i = 0; i < count; i++) {
		char *entry = environ[i];
		if (has_prefix(entry, "LUADBG_HOST=")) continue;
		if (has_prefix(entry, "LD_PRELOAD=")) {
			const char *others = strchr(entry, ':');
			if (others == NULL || (entry = strdup(entry)) == NULL) continue;
			strcpy(entry + strlen("LD_PRELOAD="), others + 1);
		}
		clean[kept++] = entry;
	}
	environ = clean;
}

static pid_t awaited; // the process whose exit Go wants to know of; Go does not run in a forked child

void luadbg_await_exit(void) { __atomic_store_n(&awaited, getpid(), __ATOMIC_SEQ_CST); }

static void exiting(int code, void *unused) {
	if (getpid() != __atomic_load_n(&awaited, __ATOMIC_SEQ_CST)) return;
	luadbg_guard = NULL;
	luadbgExited(code & 0xff);
}

#ifndef __GLIBC__
static void exiting_somehow(void) { exiting(0, NULL); }
#endif

// The exit handler is the first to be registered, and so runs after all of the host's.
static void __attribute__((constructor)) start(void) {
	leave_environment();
#ifdef __GLIBC__
	on_exit(exiting, NULL);
#else
	atexit(exiting_somehow);
#endif
}

bool luadbg_is_ignored(int signal_number) {
	struct sigaction action;
	return sigaction(signal_number, NULL, &action) == 0 && action.sa_handler == SIG_IGN;
}

bool luadbg_is_default(int signal_number) {
	struct sigaction action;
	return sigaction(signal_number, NULL, &action) == 0 && action.sa_handler == SIG_DFL;
}
