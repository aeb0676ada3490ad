//go:build cgo && (linux || darwin)

// This file calls, raises, yields, loads and dumps.

#include "bridge.h"

// catching reports whether the running C code is a lua_Reader, whose errors lua_load returns.
static bool catching(lua_State *L) { return luadbg_guard != NULL && luadbg_guard->catches && luadbg_guard->world == L->world; }

int lua_error(lua_State *L) {
	if (catching(L)) luadbg_jump(L, JUMP_CAUGHT);
	return (int)ASK(L, OP_ERROR);
}

int lua_pcallk(lua_State *L, int args, int results, int handler, lua_KContext context, lua_KFunction k) {
	return (int)ASK(L, OP_PCALL, .a = args, .b = results, .c = handler, .i = context, .p = (void *)k);
}

void lua_callk(lua_State *L, int args, int results, lua_KContext context, lua_KFunction k) {
	if (!catching(L)) ASK(L, OP_CALL, .a = args, .b = results, .i = context, .p = (void *)k);
	else if (lua_pcallk(L, args, results, 0, 0, NULL) != LUA_OK) lua_error(L);
}

int lua_isyieldable(lua_State *L) { return (int)ASK(L, OP_ISYIELDABLE); }

int lua_yieldk(lua_State *L, int results, lua_KContext context, lua_KFunction k) {
	if (luadbg_guard != NULL && luadbg_guard->in_hook && lua_isyieldable(L)) {
		luadbg_guard->yields = true;
		return 0;
	}
	return (int)ASK(L, OP_YIELD, .a = results, .i = context, .p = (void *)k);
}

// lua_resume ignores from: the VM knows which thread is running.
int lua_resume(lua_State *L, lua_State *from, int args, int *results) { return (int)ASK(L, OP_RESUME, .a = args, .p = results); }

int lua_status(lua_State *L) { return (int)ASK(L, OP_STATUS); }
int lua_closethread(lua_State *L, lua_State *from) { return (int)ASK(L, OP_RESET); }
int lua_resetthread(lua_State *L) { return lua_closethread(L, NULL); }

// Functions that are not written in C have no address, so lua_tocfunction gives each a stand-in that calls it.

static int finish_stand_in(lua_State *L, int status, lua_KContext context) { return lua_gettop(L); }

static int run_stand_in(lua_State *L, int number) {
	ASK(L, OP_PUSHFOREIGN, .a = number);
	lua_rotate(L, 1, 1);
	lua_callk(L, lua_gettop(L) - 1, LUA_MULTRET, 0, finish_stand_in);
	return lua_gettop(L);
}

#define SIXTEEN(X, high) \
	X(high##0) X(high##1) X(high##2) X(high##3) X(high##4) X(high##5) X(high##6) X(high##7) \
	X(high##8) X(high##9) X(high##a) X(high##b) X(high##c) X(high##d) X(high##e) X(high##f)
#define EACH_STAND_IN(X) \
	SIXTEEN(X, 0x0) SIXTEEN(X, 0x1) SIXTEEN(X, 0x2) SIXTEEN(X, 0x3) SIXTEEN(X, 0x4) SIXTEEN(X, 0x5) SIXTEEN(X, 0x6) SIXTEEN(X, 0x7) \
	SIXTEEN(X, 0x8) SIXTEEN(X, 0x9) SIXTEEN(X, 0xa) SIXTEEN(X, 0xb) SIXTEEN(X, 0xc) SIXTEEN(X, 0xd) SIXTEEN(X, 0xe) SIXTEEN(X, 0xf)
#define DEFINE_STAND_IN(number) static int stand_in_##number(lua_State *L) { return run_stand_in(L, number); }
#define LIST_STAND_IN(number) stand_in_##number,

EACH_STAND_IN(DEFINE_STAND_IN)

lua_CFunction luadbg_stand_in(int number) {
	static const lua_CFunction stand_ins[NUM_STAND_INS] = {EACH_STAND_IN(LIST_STAND_IN)};
	return stand_ins[number];
}

lua_CFunction lua_tocfunction(lua_State *L, int index) { return (lua_CFunction)ASK_POINTER(L, OP_TOCFUNCTION, .a = index); }

int luaL_loadbufferx(lua_State *L, const char *chunk, size_t size, const char *name, const char *mode) {
	return (int)ASK(L, OP_LOAD, .p = (void *)chunk, .size = size, .q = (void *)(name != NULL ? name : "?"), .i = (intptr_t)mode);
}

int luaL_loadstring(lua_State *L, const char *source) { return luaL_loadbufferx(L, source, strlen(source), source, NULL); }

int luaL_loadfilex(lua_State *L, const char *path, const char *mode) {
	return (int)ASK(L, OP_LOADFILE, .q = (void *)path, .i = (intptr_t)mode);
}

// A transfer is a chunk on its way from a reader or to a writer. It is kept off the stack, which those may use.
typedef struct {
	lua_Reader reader;
	lua_Writer writer;
	void *data;
	char *bytes;
	size_t size;
	int status;
} transfer;

static void read_all(lua_State *L, void *data) {
	transfer *t = data;
	size_t capacity = 0, size = 0;
	for (const char *piece; (piece = t->reader(L, t->data, &size)) != NULL && size > 0; t->size += size) {
		if (size > capacity - t->size) {
			capacity = 2 * t->size + size;
			char *larger = size < INT32_MAX - t->size ? realloc(t->bytes, capacity) : NULL;
			if (larger == NULL) {
				t->status = LUA_ERRMEM;
				return;
			}
			t->bytes = larger;
		}
		memcpy(t->bytes + t->size, piece, size);
	}
}

int lua_load(lua_State *L, lua_Reader reader, void *data, const char *name, const char *mode) {
	transfer t = {.reader = reader, .data = data};
	int top = lua_gettop(L), jump = luadbg_protect(L, true, read_all, &t);
	if (jump == 0 && t.status == LUA_OK) t.status = luaL_loadbufferx(L, t.bytes, t.size, name, mode);
	else if (jump == 0) lua_pushstring(L, "not enough memory");
	free(t.bytes);
	if (jump == 0) return t.status;
	if (jump != JUMP_CAUGHT) luadbg_jump(L, jump);
	if (lua_gettop(L) > top + 1) {
		lua_copy(L, -1, top + 1);
		lua_settop(L, top + 1);
	}
	return LUA_ERRRUN;
}

static void write_all(lua_State *L, void *data) {
	transfer *t = data;
	t->status = t->writer(L, t->bytes, t->size, t->data);
}

int lua_dump(lua_State *L, lua_Writer writer, void *data, int strip) {
	request dump = {OP_DUMP, .a = strip};
	if (!luadbg_ask(L, &dump)) return 1;
	transfer t = {.writer = writer, .data = data, .bytes = dump.p, .size = dump.size};
	int jump = luadbg_protect(L, false, write_all, &t);
	free(t.bytes);
	if (jump != 0) luadbg_jump(L, jump);
	return t.status;
}
