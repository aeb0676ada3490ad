// A host that leans on two details of the API. It prints the same on the drop-in.

#include <stdio.h>
#include <string.h>

#include <lauxlib.h>
#include <lua.h>
#include <lualib.h>

static struct {
	char bytes[10000];
	size_t size, read;
} stream;

static int append(lua_State *L, const void *bytes, size_t size, void *data) {
	memcpy(stream.bytes + stream.size, bytes, size);
	stream.size += size;
	return 0;
}

static const char *next_byte(lua_State *L, void *data, size_t *size) {
	*size = stream.read < stream.size;
	return stream.bytes + stream.read++;
}

static void load_chunks_from_one_stream(lua_State *L) {
	char source[1000] = "local long = '0123456789012345678901234567890123456789012345'";
	memset(source + strlen(source), '\n', 300); // so that a line is stored as an absolute one
	strcat(source, "local function f(a) return #long + a + 0.5 + (1 << 40), true, nil end return f(1)");
	for (int strip = 0; strip <= 1; strip++) {
		luaL_loadstring(L, source);
		lua_dump(L, append, NULL, strip);
	}
	append(L, "\x1bLua", 4, NULL);
	for (int i = 0; i < 3; i++) {
		int status = lua_load(L, next_byte, NULL, "=stream", "b");
		if (status == LUA_OK) lua_call(L, 0, 1);
		printf("chunk %d: %s\n", i, lua_tostring(L, -1));
	}
}

static void copy_extra_space(lua_State *L) {
	static const char *const owners[] = {"first", "second", "third"};
	lua_settop(L, 0);
	for (int i = 0; i < 3; i++) {
		*(const char **)lua_getextraspace(L) = owners[i];
		if (i < 2) (void)luaL_dostring(L, "return coroutine.create(print)");
		else lua_newthread(L);
	}
	*(const char **)lua_getextraspace(L) = "last";
	for (int i = 1; i <= 3; i++) printf("%s ", *(const char **)lua_getextraspace(lua_tothread(L, i)));
}

int main(void) {
	lua_State *L = luaL_newstate();
	luaL_openlibs(L);
	load_chunks_from_one_stream(L);
	copy_extra_space(L);
}
