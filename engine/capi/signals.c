//go:build cgo && (linux || darwin)

// This file stands between the kernel and the signal handlers of a host or a module, once Lua has started.
//
// A handler runs on the signal stack, as a goroutine's stack is too small for it. One that interrupts the VM runs on a
// stack of its own instead, so that it can be postponed: if it needs the VM, the signal returns, and the handler goes
// on when the VM has finished its instruction.

#include <errno.h>
#include <signal.h>
#include <stddef.h>

#include "bridge.h"

#ifdef __GLIBC__

#include <pthread.h>
#include <sys/mman.h>
#include <ucontext.h>

extern int __sigaction(int, const struct sigaction *, struct sigaction *);

static bool relaying;
static struct sigaction wanted[NSIG]; // for each signal that goes to relay

// A movable is a run of a handler on its own stack.
typedef struct {
	ucontext_t handler, caller;
	int number;
	siginfo_t info;
	void *context;
	void (*body)(void *); // what it waits to have done, or NULL when it has returned
	void *data;
	sigset_t mask; // of the code that it interrupted
	char stack[1 << 20];
} movable;

static __thread struct {
	movable *run;
	enum { IDLE, RUNNING, WAITING } state;
	uint64_t missed; // a bit for each signal that came meanwhile
} local __attribute__((tls_model("initial-exec")));

static pthread_key_t movable_key;

static void free_movable(void *run) {
	munmap(run, sizeof(movable));
	local.run = NULL;
}

static void call_wanted(int number, siginfo_t *info, void *context) {
	struct sigaction *action = &wanted[number];
	if (action->sa_flags & SA_SIGINFO) action->sa_sigaction(number, info, context);
	else action->sa_handler(number);
}

static void run_movable(void) {
	movable *run = local.run;
	call_wanted(run->number, &run->info, run->context);
	run->body = NULL;
	setcontext(&run->caller);
}

static void become_idle(void) {
	uint64_t missed = local.missed;
	local.state = IDLE;
	local.missed = 0;
	for (int number = 1; missed != 0; number++, missed >>= 1) {
		if (missed & 1) raise(number);
	}
}

// advance runs the handler until it returns or needs the VM.
static void advance(void) {
	local.state = RUNNING;
	luadbg_passage.needs_care = true;
	swapcontext(&local.run->caller, &local.run->handler);
	if (local.run->body != NULL) local.state = WAITING;
	else become_idle();
}

static bool make_movable(void) {
	if (local.run != NULL) return true;
	movable *run = mmap(NULL, sizeof *run, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	if (run == MAP_FAILED) return false;
	local.run = run;
	pthread_setspecific(movable_key, run);
	return true;
}

static void interrupt_vm(int number, siginfo_t *info, void *context) {
	movable *run = local.run;
	run->number = number;
	run->info = *info;
	run->context = context;
	run->mask = ((ucontext_t *)context)->uc_sigmask;
	getcontext(&run->handler);
	run->handler.uc_stack = (stack_t){.ss_sp = run->stack, .ss_size = sizeof run->stack};
	// The kernel takes the signal stack to be free while the other is in use, and would write over relay's frame.
	// A switch sets the mask before the stack, so both sides block everything. The signal's return restores the mask.
	sigfillset(&run->handler.uc_sigmask);
	pthread_sigmask(SIG_SETMASK, &run->handler.uc_sigmask, NULL);
	makecontext(&run->handler, run_movable, 0);
	advance();
	if (local.state == WAITING) {
		luadbg_passage.has_postponed = true;
		luadbg_wake(luadbg_passage.inside | WAKE_FOR_HANDLER);
	}
}

static void relay(int number, siginfo_t *info, void *context) {
	int saved = errno;
	if (local.state != IDLE) {
		local.missed |= 1ULL << (number - 1);
	} else if (luadbg_passage.inside != 0 && !luadbg_is_forked() && make_movable()) {
		interrupt_vm(number, info, context);
	} else {
		luadbg_passage.needs_care = true;
		call_wanted(number, info, context);
	}
	errno = saved;
}

bool luadbg_in_movable_handler(void) { return local.state == RUNNING; }

bool luadbg_postpone_handler(void (*body)(void *), void *data) {
	if (local.state != RUNNING) return false;
	local.run->body = body;
	local.run->data = data;
	swapcontext(&local.run->handler, &local.run->caller);
	return true;
}

void luadbg_resume_handler(void) {
	if (!luadbg_passage.has_postponed || local.state != WAITING) return;
	luadbg_passage.has_postponed = false;
	while (local.state == WAITING) {
		luadbg_cross(local.run->body, local.run->data);
		advance();
	}
}

bool luadbg_leave_handler(void) {
	if (local.state != RUNNING) return false;
	local.state = IDLE;
	local.missed = 0;
	// As after PUC Lua's own jump out of a handler, its signal stays blocked unless it was asked not to be.
	sigset_t mask = local.run->mask;
	if (!(wanted[local.run->number].sa_flags & SA_NODEFER)) sigaddset(&mask, local.run->number);
	pthread_sigmask(SIG_SETMASK, &mask, NULL);
	return true;
}

// A fault cannot be postponed, and Go looks at the handlers of these signals itself.
static bool is_relayed(int number, const struct sigaction *action) {
	switch (number) {
	case SIGSEGV: case SIGBUS: case SIGFPE: case SIGILL: case SIGTRAP: case SIGABRT: case SIGSYS: case SIGURG:
		return false;
	}
	return !luadbg_is_go_runtime((void *)action->sa_handler);
}

int sigaction(int number, const struct sigaction *restrict action, struct sigaction *restrict old) {
	if (!relaying || number < 1 || number >= NSIG) return __sigaction(number, action, old);
	struct sigaction before = wanted[number], safe;
	if (action != NULL) safe = *action;
	if (action != NULL && safe.sa_handler != SIG_DFL && safe.sa_handler != SIG_IGN) {
		safe.sa_flags |= SA_ONSTACK;
		if (is_relayed(number, action) && safe.sa_sigaction != relay) {
			wanted[number] = *action;
			safe.sa_sigaction = relay;
			safe.sa_flags |= SA_SIGINFO;
		}
	}
	int result = __sigaction(number, action != NULL ? &safe : NULL, old);
	if (result == 0 && old != NULL && old->sa_sigaction == relay) {
		old->sa_sigaction = before.sa_sigaction;
		old->sa_flags = (old->sa_flags & ~(SA_SIGINFO | SA_ONSTACK)) | (before.sa_flags & (SA_SIGINFO | SA_ONSTACK));
	}
	return result;
}

void luadbg_relay_signals(void) {
	if (relaying) return;
	pthread_key_create(&movable_key, free_movable);
	relaying = true;
	for (int number = 1; number < NSIG; number++) {
		struct sigaction action;
		bool handled = __sigaction(number, NULL, &action) == 0 && action.sa_handler != SIG_DFL && action.sa_handler != SIG_IGN;
		if (handled) sigaction(number, &action, NULL);
	}
}

typedef void (*handler)(int);

// The C library's own signal and __sysv_signal do not go through sigaction. These are its other names for them.
extern handler bsd_signal(int, handler), sysv_signal(int, handler);

static handler install(int number, handler h, handler (*original)(int, handler)) {
	struct sigaction action, old;
	if (!relaying) return original(number, h);
	sigset_t only, mask; // so that this thread cannot take the signal before its handler is safe
	sigemptyset(&only);
	sigaddset(&only, number);
	pthread_sigmask(SIG_BLOCK, &only, &mask);
	bool done = sigaction(number, NULL, &old) == 0 && original(number, h) != SIG_ERR &&
		__sigaction(number, NULL, &action) == 0 && sigaction(number, &action, NULL) == 0;
	pthread_sigmask(SIG_SETMASK, &mask, NULL);
	return done ? old.sa_handler : SIG_ERR;
}

handler signal(int number, handler h) { return install(number, h, bsd_signal); }

// __sysv_signal is what signal means in a program built as strict ISO C.
handler __sysv_signal(int number, handler h) { return install(number, h, sysv_signal); }

#else

void luadbg_relay_signals(void) {}
void luadbg_resume_handler(void) {}
bool luadbg_in_movable_handler(void) { return false; }
bool luadbg_postpone_handler(void (*body)(void *), void *data) { return false; }
bool luadbg_leave_handler(void) { return false; }

#endif

void luadbg_handler_hook(lua_State *L, lua_Debug *record) { luadbg_resume_handler(); }
