// A multi-threaded host in skynet's manner: each service is a State with an allocator of its own, and any
// worker may run any service. It prints the same on a stock shared Lua and on the drop-in.

#include <pthread.h>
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

enum { SERVICES = 12, WORKERS = 4, MESSAGES = 300 };

typedef struct {
	size_t used, limit;
} account;

static void *charge(void *data, void *block, size_t old_size, size_t new_size) {
	account *a = data;
	size_t used = a->used + new_size - (block != NULL ? old_size : 0);
	if (used > a->used && used > a->limit) return NULL;
	a->used = used;
	if (new_size > 0) return realloc(block, new_size);
	free(block);
	return NULL;
}

static lua_State *open_state(account *a) {
	lua_State *L = lua_newstate(charge, a);
	luaL_openlibs(L);
	return L;
}

typedef struct {
	pthread_mutex_t lock;
	account memory;
	lua_State *L, *co;
	int delivered, failures;
	char result[100];
} service;

static service services[SERVICES];

static int received(lua_State *L, int status, lua_KContext context) {
	if (lua_tointeger(L, -1) % 50 == 0) return luaL_error(L, "bad message");
	return 1;
}

static int receive(lua_State *L) { return lua_yieldk(L, 0, 0, received); }

static const char script[] =
	"local id, log, failures = ..., {}, 0\n"
	"for _ = 1, MESSAGES do\n"
	"  local ok, message = pcall(receive)\n"
	"  if ok then log[#log + 1] = ('%d:%d'):format(id, message):rep(20) else failures = failures + 1 end\n"
	"end\n"
	"table.sort(log, function(a, b) return a > b end)\n"
	"return ('%d bytes, %d failures, first %s'):format(#table.concat(log), failures, log[1]:sub(1, 8))\n";

static void start(service *s) {
	s->memory.limit = 8 << 20;
	s->L = open_state(&s->memory);
	lua_register(s->L, "receive", receive);
	lua_pushinteger(s->L, MESSAGES);
	lua_setglobal(s->L, "MESSAGES");
	s->co = lua_newthread(s->L);
	luaL_ref(s->L, LUA_REGISTRYINDEX);
	luaL_loadbuffer(s->co, script, strlen(script), "=service");
}

static void *work(void *first) {
	for (int turn = 0; turn < SERVICES * (MESSAGES + 1); turn++) {
		service *s = &services[((size_t)first + (size_t)turn) % SERVICES];
		pthread_mutex_lock(&s->lock);
		if (s->delivered == 0) start(s);
		if (s->L != NULL) {
			int results;
			lua_pushinteger(s->co, s->delivered == 0 ? s - services : s->delivered);
			s->delivered++;
			if (lua_resume(s->co, NULL, 1, &results) != LUA_YIELD) {
				void *data;
				lua_getallocf(s->co, &data);
				snprintf(s->result, sizeof s->result, "%s, own allocator %d", lua_tostring(s->co, -1), data == &s->memory);
				lua_close(s->L);
				s->L = NULL;
			}
		}
		pthread_mutex_unlock(&s->lock);
	}
	return NULL;
}

static void run_services(void) {
	pthread_t workers[WORKERS];
	for (int i = 0; i < SERVICES; i++) pthread_mutex_init(&services[i].lock, NULL);
	for (size_t i = 0; i < WORKERS; i++) pthread_create(&workers[i], NULL, work, (void *)(3 * i));
	for (int i = 0; i < WORKERS; i++) pthread_join(workers[i], NULL);
	for (int i = 0; i < SERVICES; i++) printf("service %d: %s, %zu bytes left\n", i, services[i].result, services[i].memory.used);
}

static void run(lua_State *L, const char *source) {
	int status = luaL_loadbuffer(L, source, strlen(source), "=host");
	if (status == LUA_OK) status = lua_pcall(L, 0, 1, 0);
	printf("status %d: %s\n", status, luaL_tolstring(L, -1, NULL));
	lua_settop(L, 0);
}

static void limit_memory(void) {
	account a = {0, 100};
	lua_State *L = lua_newstate(charge, &a);
	printf("a State in 100 bytes: %s, %zu bytes left\n", L == NULL ? "refused" : "created", a.used);

	a.limit = 2 << 20;
	L = open_state(&a);
	run(L, "local t = {} while true do t[#t + 1] = {} end");
	run(L, "return select(2, pcall(string.rep, 'x', 3 << 20))");
	run(L, "for _ = 1, 100 do local garbage = ('x'):rep(500000) end return 'garbage is not charged for long'");
	enum { LARGE = 3 << 20 };
	char *source = memset(calloc(1, LARGE + 1), 'x', LARGE);
	memcpy(source, "return '", 8);
	source[LARGE - 1] = '\'';
	run(L, source);
	free(source);
	run(L, "kept = setmetatable({}, {__gc = function() print 'finalized' end}) return 'still usable'");
	lua_close(L);
	printf("%zu bytes left\n", a.used);
}

static jmp_buf recovery;

static int on_panic(lua_State *L) {
	printf("panic: %s\n", lua_tostring(L, -1));
	longjmp(recovery, 1);
}

static void recover_from_panics(void) {
	lua_State *L = luaL_newstate();
	luaL_openlibs(L);
	lua_atpanic(L, on_panic);
	if (setjmp(recovery) == 0) luaL_error(L, "outside any call");
	lua_settop(L, 0);
	luaL_loadstring(L, "error('unprotected', 0)");
	if (setjmp(recovery) == 0) lua_call(L, 0, 0);
	lua_settop(L, 0);
	run(L, "return 'survived'");
	lua_close(L);
}

static lua_State *volatile target;

static void stop(lua_State *L, lua_Debug *record) {
	lua_sethook(L, NULL, 0, 0);
	luaL_error(L, "stopped");
}

static void on_alarm(int number) { lua_sethook(target, stop, LUA_MASKCOUNT, 1); }

static void *watchdog(void *unused) {
	usleep(30000);
	on_alarm(0);
	return NULL;
}

static void pause_at_line(lua_State *L, lua_Debug *record) {
	printf("line %d\n", record->currentline);
	lua_yield(L, 0);
}

static void use_hooks(void) {
	lua_State *L = target = luaL_newstate();
	luaL_openlibs(L);
	pthread_t thread;
	pthread_create(&thread, NULL, watchdog, NULL);
	run(L, "while true do end");
	pthread_join(thread, NULL);

	signal(SIGALRM, on_alarm); // without SA_ONSTACK
	setitimer(ITIMER_REAL, &(struct itimerval){.it_value = {0, 30000}}, NULL);
	run(L, "local n = 0 repeat n = n + 1 until false");

	lua_State *co = lua_newthread(L);
	lua_sethook(co, pause_at_line, LUA_MASKLINE, 0);
	luaL_loadstring(co, "local a = 1\nlocal b = a + 1\nreturn b");
	int results;
	while (lua_resume(co, L, 0, &results) == LUA_YIELD) printf("paused with %d values\n", results);
	printf("returned %s\n", lua_tostring(co, -1));
	lua_close(L);
}

static void resume_main_thread(void) {
	lua_State *L = luaL_newstate();
	luaL_openlibs(L);
	lua_register(L, "receive", receive);
	for (int message = 49; message <= 50; message++) {
		int results;
		luaL_loadstring(L, "return coroutine.yield(..., 'and more') + receive()");
		for (int status = LUA_YIELD; status == LUA_YIELD;) {
			lua_pushinteger(L, message);
			status = lua_resume(L, NULL, 1, &results);
			printf("main thread: %d %d %s\n", status, lua_status(L), status != LUA_YIELD || results > 0 ? lua_tostring(L, -1) : "");
			if (status <= LUA_YIELD) lua_pop(L, results);
		}
	}
	lua_close(L);
}

int main(int argc, char **argv) {
	fprintf(stderr, "%s\n", strstr(lua_ident, "luadbg") != NULL ? "luadbg" : "stock");
	run_services();
	limit_memory();
	recover_from_panics();
	use_hooks();
	resume_main_thread();

	// Leaving without lua_close must still flush what Lua wrote.
	lua_State *L = luaL_newstate();
	luaL_openlibs(L);
	lua_pushstring(L, argv[1]);
	lua_setglobal(L, "path");
	run(L, "io.write('Lua, then ') log = io.open(path, 'w') log:write 'unflushed' return 'C'");
	return 0;
}
