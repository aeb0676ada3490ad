// A host whose signal handlers do all that PUC Lua lets them get away with. It prints the same on the drop-in.

#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>
#include <unistd.h>

#include <lauxlib.h>
#include <lua.h>
#include <lualib.h>

static lua_State *L;
static volatile sig_atomic_t handled;

static void soon(void (*handler)(int)) {
	handled = 0;
	sigaction(SIGALRM, &(struct sigaction){.sa_handler = handler, .sa_flags = SA_NODEFER}, NULL);
	setitimer(ITIMER_REAL, &(struct itimerval){.it_value = {0, 20000}}, NULL);
}

static void run(const char *source) {
	int status = luaL_loadbuffer(L, source, strlen(source), "=host");
	if (status == LUA_OK) status = lua_pcall(L, 0, 1, 0);
	printf("status %d: %s\n", status, luaL_tolstring(L, -1, NULL));
	lua_settop(L, 0);
}

// arm has Lua start the timer, so that the signal cannot come before the script runs.
static void (*armed)(int);

static int arm(lua_State *L) {
	soon(armed);
	return 0;
}

static int await(lua_State *L) {
	while (!handled) usleep(1000);
	return 0;
}

static void run_with(void (*handler)(int), const char *source) {
	armed = handler;
	run(source);
}

// As prosody's: it borrows the hook, and puts the program's own back.
static lua_Hook old_hook;
static int old_mask, old_count;

static void give_back(lua_State *L, lua_Debug *record) {
	lua_sethook(L, old_hook, old_mask, old_count);
	lua_pushboolean(L, 1);
	lua_setglobal(L, "done");
}

static void borrow_hook(int number) {
	old_hook = lua_gethook(L);
	old_mask = lua_gethookmask(L);
	old_count = lua_gethookcount(L);
	lua_sethook(L, give_back, LUA_MASKCOUNT, 1);
	handled = lua_gethook(L) == give_back && lua_gethookmask(L) == LUA_MASKCOUNT && lua_gethookcount(L) == 1;
}

static void use_much_stack(int number) {
	volatile char room[200000];
	for (size_t i = 0; i < sizeof room; i += 1000) room[i] = 1;
	borrow_hook(number);
}

static void sample(int number) {
	lua_Debug record;
	if (lua_getstack(L, 0, &record) && lua_getinfo(L, "S", &record)) printf("sampled %s\n", record.short_src);
	borrow_hook(number);
}

static void call_lua(int number) {
	lua_getglobal(L, "on_signal");
	lua_call(L, 0, 0);
	handled = 1;
}

static void time_out(int number) { luaL_error(L, "timed out"); }

static sigjmp_buf prompt;

static void jump_away(int number) { siglongjmp(prompt, 1); }

static void leave(int number) { exit(4); }

static void close_and_leave(int number) {
	lua_close(L);
	exit(5);
}

int main(int argc, char **argv) {
	L = luaL_newstate();
	luaL_openlibs(L);
	lua_register(L, "arm", arm);
	lua_register(L, "await", await);
	run("calls = 0 function on_signal() calls = calls + 1 end");

	run_with(borrow_hook, "done = false arm() repeat until done return debug.gethook()");
	run_with(borrow_hook, "local function f() end debug.sethook(f, 'c', 700) done = false arm() repeat until done "
		"local hook, mask, count = debug.gethook() debug.sethook() return tostring(hook == f) .. mask .. count");
	printf("the handler saw its own hook: %d\n", handled);
	run_with(use_much_stack, "done = false arm() repeat until done");
	run_with(use_much_stack, "arm() await()");
	run_with(sample, "done = false arm() repeat until done");
	run_with(call_lua, "arm() await() return calls");
	run_with(time_out, "arm() await()");
	run_with(time_out, "arm() return (pcall(function() while true do end end))");

	soon(call_lua);
	await(L);
	if (sigsetjmp(prompt, 1) == 0) {
		soon(jump_away);
		await(L);
	}
	run("return calls");

	run("kept = setmetatable({}, {__gc = function() print 'finalized' end}) io.write 'unflushed '");
	run_with(strcmp(argv[1], "exit") == 0 ? leave : close_and_leave, argv[2]);
}
