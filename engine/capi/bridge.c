//go:build cgo && (linux || darwin)

// This file crosses between C and Go, in both directions.

#include <signal.h>
#include <unistd.h>

#include "bridge.h"
#include "_cgo_export.h"

__thread guard *luadbg_guard;

// panic ends the process, unless the host's panic function jumps away.
static void __attribute__((noreturn)) panic(lua_State *L) {
	if (L->world->panic != NULL) L->world->panic(L);
	luadbgCrashing();
	abort();
}

void luadbg_jump(lua_State *L, int why) {
	guard *g = luadbg_guard;
	if (g == NULL || g->world != L->world) {
		fputs("luadbg: an error or a yield tried to leave a C function that this thread is not running\n", stderr);
		abort();
	}
	_longjmp(g->target, why);
}

lua_Integer luadbg_ask(lua_State *L, request *r) {
	guard *g = luadbg_guard;
	luadbg_guard = NULL;
	lua_Integer result = luadbgServe(L, r);
	luadbg_guard = g;
	if (r->outcome == LEFT) luadbg_jump(L, JUMP_LEFT);
	if (r->outcome == UNPROTECTED) panic(r->p);
	return result;
}

// GUARDED runs a statement under the guard g, and sets jump to why that was jumped to, or 0.
// It is a macro because the frame that calls setjmp must outlive the statement.
#define GUARDED(g, L, catching, hooking, jump, statement) \
	guard g; \
	g.outer = luadbg_guard, g.world = (L)->world; \
	g.catches = (catching), g.in_hook = (hooking), g.yields = false; \
	if (((jump) = _setjmp(g.target)) == 0) { \
		luadbg_guard = &g; \
		statement; \
	} \
	luadbg_guard = g.outer

ending luadbg_call(lua_State *L, lua_CFunction f) {
	volatile int jump, results = 0;
	GUARDED(g, L, false, false, jump, results = f(L));
	return (ending){jump, results};
}

ending luadbg_continue(lua_State *L, lua_KFunction k, int status, lua_KContext context) {
	volatile int jump, results = 0;
	GUARDED(g, L, false, false, jump, results = k(L, status, context));
	return (ending){jump, results};
}

ending luadbg_hook(lua_State *L, lua_Hook hook, int event, int line, intptr_t height) {
	lua_Debug record = {.event = event, .currentline = line, .height = height};
	volatile int jump;
	GUARDED(g, L, false, true, jump, hook(L, &record));
	return (ending){jump, jump == 0 && g.yields};
}

// luadbg_protect lets its caller clean up after a jump, which it must then pass on unless that is JUMP_CAUGHT.
int luadbg_protect(lua_State *L, bool catches, void (*body)(lua_State *, void *), void *data) {
	volatile int jump;
	GUARDED(g, L, catches, false, jump, body(L, data));
	return jump;
}

static const struct {
	int number;
	const char *message;
} fatal_signals[] = {
#define FATAL(name, meaning) {name, "luadbg: C code crashed with " #name " (" meaning ")\n"}
	FATAL(SIGSEGV, "segmentation fault"), FATAL(SIGBUS, "bus error"), FATAL(SIGFPE, "arithmetic exception"),
	FATAL(SIGILL, "illegal instruction"), FATAL(SIGTRAP, "trap"), FATAL(SIGABRT, "aborted"),
};

enum { NUM_FATAL = sizeof fatal_signals / sizeof *fatal_signals };

static struct sigaction previous[NUM_FATAL];
int luadbg_crash_signal;

void luadbg_die(int signal_number) {
	signal(signal_number, SIG_DFL);
	raise(signal_number);
	_exit(128 + signal_number);
}

// on_fatal_signal may not call Go, so it jumps back to the Go code that called C, which can read the Lua stack.
static void on_fatal_signal(int number, siginfo_t *info, void *context) {
	int i = 0;
	while (fatal_signals[i].number != number) i++;
	guard *g = luadbg_guard;
	bool from_outside = info->si_code <= 0 && info->si_pid != getpid();
	if (g == NULL || from_outside) {
		if (previous[i].sa_flags & SA_SIGINFO) previous[i].sa_sigaction(number, info, context);
		else if (previous[i].sa_handler == SIG_DFL) luadbg_die(number);
		else if (previous[i].sa_handler != SIG_IGN) previous[i].sa_handler(number);
		return;
	}
	luadbg_guard = NULL;
	luadbg_crash_signal = number;
	if (write(STDERR_FILENO, fatal_signals[i].message, strlen(fatal_signals[i].message)) < 0) luadbg_die(number);
	// The crash may have left a lock taken that the report needs.
	signal(SIGALRM, SIG_DFL);
	alarm(5);
	_longjmp(g->target, JUMP_CRASHED);
}

void luadbg_catch_crashes(void) {
	struct sigaction action = {.sa_sigaction = on_fatal_signal, .sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESTART | SA_NODEFER};
	// Go's handler counts on other signals being blocked, but the fatal one must stay open after the jump.
	for (int i = 0; i < NUM_FATAL; i++) {
		sigfillset(&action.sa_mask);
		sigdelset(&action.sa_mask, fatal_signals[i].number);
		sigdelset(&action.sa_mask, SIGALRM);
		sigaction(fatal_signals[i].number, &action, &previous[i]);
	}
}
