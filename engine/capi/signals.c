//go:build cgo && linux

// This file gives SA_ONSTACK to every signal handler that a module or a host installs. Without it a
// signal that arrives while Lua runs would be handled on a goroutine's small stack, and overrun it.

#include <signal.h>
#include <stddef.h>

#ifdef __GLIBC__

typedef void (*handler)(int);

extern int __sigaction(int, const struct sigaction *, struct sigaction *);

int sigaction(int number, const struct sigaction *restrict action, struct sigaction *restrict old) {
	if (action == NULL) return __sigaction(number, NULL, old);
	struct sigaction safe = *action;
	if (safe.sa_handler != SIG_DFL && safe.sa_handler != SIG_IGN) safe.sa_flags |= SA_ONSTACK;
	return __sigaction(number, &safe, old);
}

static handler install(int number, handler h, int flags) {
	struct sigaction action = {.sa_handler = h, .sa_flags = flags}, old;
	return sigaction(number, &action, &old) == 0 ? old.sa_handler : SIG_ERR;
}

handler signal(int number, handler h) { return install(number, h, SA_RESTART); }

// __sysv_signal is what signal means in a program built as strict ISO C.
handler __sysv_signal(int number, handler h) { return install(number, h, SA_RESETHAND | SA_NODEFER); }

#endif
