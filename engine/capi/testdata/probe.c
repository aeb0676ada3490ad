// A module for the tests that need no reference, and so no Lua headers.

#include <stdlib.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#define LUADBG_MODULE
#include "../bridge.h"

static int call(lua_State *L) {
	lua_callk(L, lua_gettop(L) - 1, LUA_MULTRET, 0, NULL);
	return lua_gettop(L);
}

// pcall_with takes a message handler and a function, and returns the error and the status.
static int pcall_with(lua_State *L) {
	lua_pushinteger(L, lua_pcallk(L, 0, 0, 1, 0, NULL));
	return 2;
}

// noise returns what no replay could compute again.
static int noise(lua_State *L) {
	static int calls;
	lua_createtable(L, 0, 0);
	lua_pushinteger(L, ++calls);
	lua_pushfstring(L, "call %d", calls);
	lua_setfield(L, -3, "text");
	lua_pushnil(L);
	lua_settop(L, -2);
	return 2;
}

// copy returns a copy of a table by lua_next, and checks that each kind of lookup finds every entry.
static int copy(lua_State *L) {
	lua_createtable(L, 0, 0);
	for (lua_pushnil(L); lua_next(L, 1); lua_rawset(L, 2)) {
		lua_pushvalue(L, 3);
		lua_rawget(L, 1);
		if (!lua_rawequal(L, 4, 5)) return luaL_error(L, "lua_rawget differs");
		if (lua_type(L, 3) == LUA_TSTRING) {
			const char *key = lua_tolstring(L, 3, NULL);
			lua_getfield(L, 1, key);
			lua_pushstring(L, key);
			if (!lua_rawequal(L, 4, 6) || !lua_rawequal(L, 3, 7)) return luaL_error(L, "%s is not found", key);
		}
		lua_settop(L, 4);
		lua_pushvalue(L, 3);
		lua_rotate(L, 4, 1);
	}
	return 1;
}

// field returns a field of a table by lua_getfield.
static int field(lua_State *L) { return lua_getfield(L, 1, lua_tolstring(L, 2, NULL)), 1; }

// is_found_by_c reports whether C finds a string without Go, which leaves the push deferred.
static int is_found_by_c(lua_State *L) {
	lua_pushstring(L, lua_tolstring(L, 1, NULL));
	lua_pushboolean(L, L->world->pushes == 1);
	return 1;
}

static int segfault(lua_State *L) { return *(volatile int *)lua_touserdata(L, 1); }

static int give_up(lua_State *L) { abort(); }

static int overflow(lua_State *L) {
	volatile char frame[512] = {1};
	return frame[0] ? overflow(L) + frame[1] : 0;
}

static int leave(lua_State *L) { exit(7); }

static int miscount(lua_State *L) { return lua_settop(L, -3), 3; }

static int bad_string(lua_State *L) { return lua_pushlstring(L, (const char *)1 + (1LL << 46), 5), 1; }

static int bad_index(lua_State *L) { return lua_rotate(L, 5, 1), 0; }

static int new_state(lua_State *L) {
	lua_State *inner = luaL_newstate();
	lua_pushinteger(inner, 42);
	lua_setglobal(inner, "answer");
	lua_close(inner);
	return 0;
}

static int split(lua_State *L) { return lua_pushinteger(L, fork()), 1; }

// The child reads its stack and executes a command, as those of process libraries do.
static int spawn(lua_State *L) {
	if (fork() == 0) execlp("echo", "echo", luaL_checklstring(L, 1, NULL), (char *)NULL);
	return 0;
}

static int reap(lua_State *L) {
	int status;
	wait(&status);
	return lua_pushinteger(L, WEXITSTATUS(status)), 1;
}

static int on_main_thread(lua_State *L) { return lua_pushboolean(L, syscall(SYS_gettid) == getpid()), 1; }

static int method(lua_State *L) { return call(L); }

int luaopen_probe(lua_State *L) {
	static const luaL_Reg functions[] = {
		{"call", call}, {"noise", noise}, {"segfault", segfault}, {"abort", give_up}, {"overflow", overflow},
		{"exit", leave}, {"miscount", miscount}, {"bad_index", bad_index}, {"bad_string", bad_string},
		{"new_state", new_state}, {"pcall_with", pcall_with}, {"copy", copy}, {"field", field},
		{"is_found_by_c", is_found_by_c}, {"fork", split}, {"spawn", spawn}, {"wait", reap},
		{"on_main_thread", on_main_thread}, {NULL, NULL},
	};
	lua_createtable(L, 0, 0);
	luaL_setfuncs(L, functions, 0);
	lua_pushstring(L, "by_rawset");
	lua_pushcclosure(L, method, 0);
	lua_rawset(L, -3);
	return 1;
}

int luaopen_probe_old(lua_State *L) { return luaL_checkversion_(L, 503, LUAL_NUMSIZES), 0; }
