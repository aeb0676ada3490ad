// A module for the tests that need no reference, and so no Lua headers.

#include <stdlib.h>

#include "../abi.h"

void luaL_setfuncs(lua_State *, const luaL_Reg *, int);
void luaL_checkversion_(lua_State *, lua_Number, size_t);
lua_State *luaL_newstate(void);
void lua_close(lua_State *);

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

static int method(lua_State *L) { return call(L); }

int luaopen_probe(lua_State *L) {
	static const luaL_Reg functions[] = {
		{"call", call}, {"noise", noise}, {"segfault", segfault}, {"abort", give_up}, {"overflow", overflow},
		{"exit", leave}, {"miscount", miscount}, {"bad_index", bad_index}, {"bad_string", bad_string},
		{"new_state", new_state}, {"pcall_with", pcall_with}, {NULL, NULL},
	};
	lua_createtable(L, 0, 0);
	luaL_setfuncs(L, functions, 0);
	lua_pushstring(L, "by_rawset");
	lua_pushcclosure(L, method, 0);
	lua_rawset(L, -3);
	return 1;
}

int luaopen_probe_old(lua_State *L) { return luaL_checkversion_(L, 503, LUAL_NUMSIZES), 0; }
