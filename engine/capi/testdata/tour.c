// A module that calls every function of Lua's C API. With drive_tour.lua it prints the same on luadbg and on the reference.

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <lauxlib.h>
#include <lua.h>
#include <lualib.h>

// show prints the stack through C's stdio, which must stay in order with Lua's output.
static void show(lua_State *L, const char *label) {
	printf("%s:", label);
	for (int i = 1; i <= lua_gettop(L); i++) {
		int type = lua_type(L, i);
		if (type <= LUA_TSTRING && type != LUA_TLIGHTUSERDATA) {
			printf(" %s", luaL_tolstring(L, i, NULL));
			lua_pop(L, 1);
		} else {
			printf(" <%s>", lua_typename(L, type));
		}
	}
	printf("\n");
}

#define NUMBER(expression) printf("%s = %lld\n", #expression, (long long)(expression))
#define TEXT(expression) do { const char *s_ = (expression); printf("%s = %s\n", #expression, s_ ? s_ : "NULL"); } while (0)

static int stack(lua_State *L) {
	for (int i = 1; i <= 5; i++) lua_pushinteger(L, i);
	lua_rotate(L, 2, 1);
	show(L, "rotate");
	lua_pop(L, 2);
	lua_pushvalue(L, 1);
	lua_pushnil(L);
	lua_pushboolean(L, 7);
	lua_pop(L, 1);
	lua_pushnumber(L, 0.5);
	NUMBER(lua_absindex(L, -2));
	NUMBER(lua_absindex(L, LUA_REGISTRYINDEX));
	lua_copy(L, -1, 2);
	lua_insert(L, 1);
	lua_remove(L, -2);
	show(L, "moves");
	lua_settop(L, 8);
	show(L, "grown");
	NUMBER(lua_type(L, 9));
	NUMBER(lua_checkstack(L, 5000));
	NUMBER(lua_checkstack(L, 1000000));
	luaL_checkstack(L, 5000, "values");
	for (int i = 0; i < 5000; i++) lua_pushinteger(L, i);
	lua_Integer sum = 0;
	for (int i = 9; i <= lua_gettop(L); i++) sum += lua_tointeger(L, i);
	NUMBER(sum);
	return 2;
}

static int describe(lua_State *L) {
	int is_integer, is_number;
	lua_Integer i = lua_tointegerx(L, 1, &is_integer);
	lua_Number n = lua_tonumberx(L, 1, &is_number);
	printf("%s number=%d string=%d c=%d integer=%d userdata=%d truth=%d i=%lld/%d n=%g/%d pointer=%d bytes=%d thread=%d code=%d",
		luaL_typename(L, 1), lua_isnumber(L, 1), lua_isstring(L, 1), lua_iscfunction(L, 1), lua_isinteger(L, 1),
		lua_isuserdata(L, 1), lua_toboolean(L, 1), i, is_integer, n, is_number, lua_topointer(L, 1) != NULL,
		lua_touserdata(L, 1) != NULL, lua_tothread(L, 1) != NULL, lua_tocfunction(L, 1) != NULL);
	printf(" rawlen=%llu", (unsigned long long)lua_rawlen(L, 1));
	size_t length = 99;
	const char *s = lua_tolstring(L, 1, &length);
	printf(" text=%s/%zu then=%s\n", s ? s : "NULL", length, luaL_typename(L, 1));
	return 0;
}

static int strings(lua_State *L) {
	TEXT(lua_pushlstring(L, "abc", 2));
	TEXT(lua_pushstring(L, NULL));
	TEXT(lua_pushlstring(L, NULL, 0));
	TEXT(lua_pushfstring(L, "%s|%s|%d|%I|%f|%f|%c|%%|%p", "a", (char *)NULL, -3, (lua_Integer)1 << 40, 2.0, 0.1, 'x', (void *)16));
	lua_pushfstring(L, "%U %U %U %U %U", 65L, 0xE9L, 0x20ACL, 0x1F600L, 0x7FFFFFFFL);
	TEXT(luaL_gsub(L, "a.b..c", ".", "::"));
	NUMBER(lua_stringtonumber(L, " 0x10 "));
	NUMBER(lua_stringtonumber(L, "1e"));
	lua_concat(L, 0);
	lua_concat(L, 1);
	lua_pushnumber(L, 1.5);
	lua_concat(L, 3);
	return lua_gettop(L);
}

static const char *format(lua_State *L, const char *template, ...) {
	va_list args;
	va_start(args, template);
	const char *s = lua_pushvfstring(L, template, args);
	va_end(args);
	return s;
}

static int format_one(lua_State *L) { return format(L, luaL_checkstring(L, 1), lua_tostring(L, 2)), 1; }

static int buffers(lua_State *L) {
	int rounds = (int)luaL_checkinteger(L, 1), fails = lua_toboolean(L, 2);
	luaL_Buffer b;
	luaL_buffinit(L, &b);
	for (int i = 0; i < rounds; i++) {
		luaL_addchar(&b, 'a' + i % 26);
		luaL_addlstring(&b, "\0x", 2);
		luaL_addstring(&b, "text");
		lua_pushinteger(L, i);
		luaL_addvalue(&b);
		luaL_addgsub(&b, "1-2", "-", "+");
		memcpy(luaL_prepbuffsize(&b, 100), "pq", 2);
		luaL_addsize(&b, 2);
		luaL_buffsub(&b, 1);
		if (i % 500 == 0) lua_gc(L, LUA_GCCOLLECT);
	}
	if (fails) luaL_error(L, "gave up after %d bytes", (int)luaL_bufflen(&b));
	luaL_pushresult(&b);
	memset(luaL_buffinitsize(L, &b, (size_t)rounds), 'z', (size_t)rounds);
	luaL_pushresultsize(&b, (size_t)rounds);
	lua_pushinteger(L, lua_gettop(L));
	return 3;
}

static int arith(lua_State *L) {
	int op = (int)luaL_checkinteger(L, 1);
	lua_settop(L, op >= LUA_OPUNM ? 2 : 3);
	lua_arith(L, op);
	return lua_gettop(L) - 1;
}

static int compare(lua_State *L) {
	lua_pushboolean(L, lua_rawequal(L, 1, 2));
	for (int op = LUA_OPEQ; op <= LUA_OPLE; op++) lua_pushboolean(L, lua_compare(L, 1, 2, op));
	lua_pushboolean(L, lua_compare(L, 1, 20, LUA_OPEQ));
	return 5;
}

static int length(lua_State *L) {
	lua_len(L, 1);
	lua_pushinteger(L, luaL_len(L, 1));
	return 2;
}

static int tables(lua_State *L) {
	static char key;
	lua_pushliteral(L, "k"), lua_pushinteger(L, 1), lua_settable(L, 1);
	lua_pushinteger(L, 2), lua_setfield(L, -2, "f");
	lua_pushinteger(L, 3), lua_seti(L, 1, 3);
	lua_pushliteral(L, "r"), lua_pushinteger(L, 4), lua_rawset(L, -3);
	lua_pushinteger(L, 5), lua_rawseti(L, 1, 5);
	lua_pushinteger(L, 6), lua_rawsetp(L, -2, &key);
	lua_pushinteger(L, 7), lua_setglobal(L, "seven");
	lua_pushliteral(L, "k");
	NUMBER(lua_gettable(L, 1));
	NUMBER(lua_getfield(L, -2, "f"));
	NUMBER(lua_geti(L, 1, 1));
	NUMBER(lua_geti(L, 1, 2));
	lua_pushliteral(L, "r");
	NUMBER(lua_rawget(L, 1));
	NUMBER(lua_rawgeti(L, 1, 1));
	NUMBER(lua_rawgeti(L, 1, 99));
	NUMBER(lua_rawgetp(L, 1, &key));
	NUMBER(lua_getglobal(L, "seven"));
	NUMBER(luaL_getsubtable(L, 1, "sub"));
	NUMBER(luaL_getsubtable(L, 1, "sub"));
	NUMBER(lua_getmetatable(L, 1));
	NUMBER(luaL_getmetafield(L, 1, "__index"));
	NUMBER(luaL_callmeta(L, 1, "__tostring"));
	show(L, "tables");
	int entries = 0;
	for (lua_pushnil(L); lua_next(L, 1); lua_pop(L, 1)) entries++;
	NUMBER(entries);
	return 0;
}

static int references(lua_State *L) {
	lua_createtable(L, 4, 4);
	lua_pushliteral(L, "one");
	int one = luaL_ref(L, 1);
	lua_pushliteral(L, "two");
	int two = luaL_ref(L, -2);
	luaL_unref(L, 1, one);
	luaL_unref(L, 1, LUA_NOREF);
	lua_pushliteral(L, "three");
	NUMBER(luaL_ref(L, 1) == one && one != two);
	lua_pushnil(L);
	NUMBER(luaL_ref(L, 1));
	lua_rawgeti(L, 1, one);
	lua_rawgeti(L, 1, two);
	return 2;
}

static int box_free(lua_State *L) { return printf("freed %d\n", *(int *)luaL_checkudata(L, 1, "box")), 0; }

static int box(lua_State *L) {
	int *content = lua_newuserdatauv(L, sizeof *content, 2);
	*content = (int)luaL_checkinteger(L, 1);
	if (luaL_newmetatable(L, "box")) {
		lua_pushcfunction(L, box_free);
		lua_setfield(L, -2, "__gc");
	}
	lua_pop(L, 1);
	luaL_setmetatable(L, "box");
	for (int n = 1; n <= 3; n++) {
		lua_pushinteger(L, 10 * n);
		NUMBER(lua_setiuservalue(L, 2, n));
		NUMBER(lua_getiuservalue(L, 2, n));
	}
	NUMBER(luaL_testudata(L, 2, "box") == content && !luaL_testudata(L, 2, "other") && !luaL_testudata(L, 1, "box"));
	NUMBER((size_t)content % 8);
	lua_rotate(L, 2, -1);
	return 4;
}

static int unbox(lua_State *L) { return lua_pushinteger(L, *(int *)luaL_checkudata(L, 1, "box")), 1; }

static int set_metatable(lua_State *L) { return lua_setmetatable(L, 1), lua_getmetatable(L, 1); }

static int to_string(lua_State *L) { return luaL_tolstring(L, 1, NULL), 1; }

static int count_up(lua_State *L) {
	lua_pushinteger(L, lua_tointeger(L, lua_upvalueindex(1)) + 1);
	lua_copy(L, -1, lua_upvalueindex(1));
	lua_pushstring(L, lua_tostring(L, lua_upvalueindex(2)));
	lua_pushinteger(L, lua_type(L, lua_upvalueindex(2)));
	lua_pushinteger(L, lua_type(L, lua_upvalueindex(3)));
	return 4;
}

static int closures(lua_State *L) {
	static const luaL_Reg entries[] = {{"a", count_up}, {"b", count_up}, {"later", NULL}, {NULL, NULL}};
	lua_newtable(L);
	lua_pushinteger(L, 10);
	lua_pushinteger(L, 20);
	luaL_setfuncs(L, entries, 2);
	lua_pushcfunction(L, closures);
	lua_pushcfunction(L, lua_tocfunction(L, -1));
	lua_pushcfunction(L, lua_tocfunction(L, 1));
	return 4;
}

// call_address calls a library function through the address that lua_tocfunction gives for it.
static int call_address(lua_State *L) {
	lua_CFunction f = lua_tocfunction(L, 1);
	lua_remove(L, 1);
	return f(L);
}

static int check(lua_State *L) {
	static const char *const kinds[] = {"any", "integer", "number", "string", "table", "optional", "stack", "custom", "type", NULL};
	size_t size;
	switch (luaL_checkoption(L, 1, "any", kinds)) {
	case 0: luaL_checkany(L, 2); return 0;
	case 1: return lua_pushinteger(L, luaL_checkinteger(L, 2)), 1;
	case 2: return lua_pushnumber(L, luaL_checknumber(L, 2)), 1;
	case 3: return luaL_checklstring(L, 2, &size), lua_pushinteger(L, (lua_Integer)size), 2;
	case 4: luaL_checktype(L, 2, LUA_TTABLE); return 0;
	case 5:
		lua_settop(L, 4);
		lua_pushinteger(L, luaL_optinteger(L, 2, 1));
		lua_pushnumber(L, luaL_optnumber(L, 3, 2));
		lua_pushstring(L, luaL_optlstring(L, 4, "three", &size));
		return lua_pushinteger(L, (lua_Integer)size), 4;
	case 6: luaL_checkstack(L, 2000000, lua_tostring(L, 2)); return 0;
	case 7: return luaL_argerror(L, 2, "custom problem");
	default: return luaL_typeerror(L, 2, "unicorn");
	}
}

static int raise_value(lua_State *L) { return lua_error(L); }

static int call(lua_State *L) { return lua_call(L, lua_gettop(L) - 1, LUA_MULTRET), lua_gettop(L); }

static int finish(lua_State *L, int status, lua_KContext context) {
	return lua_pushfstring(L, "status %d context %d", status, (int)context), lua_gettop(L);
}

static int call_k(lua_State *L) { return lua_callk(L, lua_gettop(L) - 1, LUA_MULTRET, 7, finish), finish(L, LUA_OK, 0); }

static int pcall_k(lua_State *L) { return finish(L, lua_pcallk(L, lua_gettop(L) - 2, LUA_MULTRET, lua_isnil(L, 1) ? 0 : 1, 8, finish), 8); }

static int yield(lua_State *L) { return lua_yield(L, lua_gettop(L)); }

static int yield_k(lua_State *L) { return lua_pushboolean(L, lua_isyieldable(L)), lua_yieldk(L, 1, 9, finish); }

// drive resumes a function until it ends, and then closes and reuses its thread.
static int drive(lua_State *L) {
	*(int *)lua_getextraspace(L) = 42;
	lua_State *co = lua_newthread(L);
	NUMBER(*(int *)lua_getextraspace(co));
	NUMBER(lua_pushthread(co) + 2 * (lua_tothread(co, -1) == co));
	lua_pop(co, 1);
	lua_pushvalue(L, 1);
	lua_xmove(L, co, 1);
	int status, results, round = 0;
	do {
		lua_pushinteger(co, ++round);
		status = lua_resume(co, L, 1, &results);
		if (status > LUA_YIELD) {
			luaL_traceback(L, co, lua_tostring(co, -1), 0);
		} else {
			lua_xmove(co, L, results);
		}
		printf("resume=%d status=%d ", status, lua_status(co));
		show(L, "results");
		lua_settop(L, 2);
	} while (status == LUA_YIELD && round < 3);
	NUMBER(lua_closethread(co, L));
	show(co, "closed");
	lua_settop(co, 0);
	NUMBER(lua_resetthread(co));
	NUMBER(lua_resume(co, L, 0, &results));
	show(co, "dead");
	return 0;
}

static int closing(lua_State *L) {
	for (int i = 1; i <= 4; i++) lua_toclose(L, i);
	lua_settop(L, 4);
	lua_closeslot(L, 4);
	show(L, "closed slot");
	lua_pop(L, 2);
	show(L, "popped");
	lua_getglobal(L, "closing_fails");
	return lua_toboolean(L, -1) ? lua_error(L) : 1;
}

static const char *read_piece(lua_State *L, void *data, size_t *size) {
	lua_pushvalue(L, 1);
	lua_call(L, 0, 1);
	lua_replace(L, 2);
	return luaL_optlstring(L, 2, NULL, size);
}

static int load_pieces(lua_State *L) {
	lua_settop(L, 2);
	return lua_pushinteger(L, lua_load(L, read_piece, NULL, "=pieces", NULL)), lua_gettop(L) - 2;
}

static int load_text(lua_State *L) {
	size_t size;
	const char *text = luaL_checklstring(L, 1, &size);
	return lua_pushinteger(L, lua_isnone(L, 2) ? luaL_loadstring(L, text) : luaL_loadbufferx(L, text, size, "@text", lua_tostring(L, 2))), 2;
}

static int load_file(lua_State *L) { return lua_pushinteger(L, luaL_loadfilex(L, lua_tostring(L, 1), lua_tostring(L, 2))), 2; }

static int write_piece(lua_State *L, const void *bytes, size_t size, void *data) {
	return data != NULL ? fwrite(bytes, 1, size, data) != size : 5;
}

static int dump(lua_State *L) {
	luaL_Stream *out = luaL_testudata(L, 1, LUA_FILEHANDLE);
	return lua_pushinteger(L, lua_dump(L, write_piece, out ? out->f : NULL, 1)), 1;
}

static void show_info(lua_Debug *d) {
	printf("%s %s %s/%zu line=%d defined=%d-%d name=%s/%s ups=%d params=%d vararg=%d tail=%d\n", d->what, d->short_src, d->source,
		d->srclen, d->currentline, d->linedefined, d->lastlinedefined, d->name ? d->name : "NULL", d->namewhat, d->nups,
		d->nparams, d->isvararg, d->istailcall != 0);
}

static int inspect(lua_State *L) {
	lua_Debug d;
	NUMBER(lua_getstack(L, 100, &d));
	for (int level = 0; level <= 1; level++) {
		NUMBER(lua_getstack(L, level, &d) && lua_getinfo(L, "Slnutf", &d));
		show_info(&d);
	}
	lua_pushinteger(L, 99);
	TEXT(lua_setlocal(L, &d, 1));
	TEXT(lua_setlocal(L, &d, 50));
	TEXT(lua_getlocal(L, NULL, 2));
	TEXT(lua_getlocal(L, &d, 2));
	TEXT(lua_getlocal(L, &d, -1));
	TEXT(lua_getlocal(L, &d, 50));
	NUMBER(lua_getinfo(L, "X", &d));
	luaL_where(L, 1);
	show(L, "locals");
	lua_settop(L, 2);
	NUMBER(lua_getinfo(L, ">SlnutfL", &d));
	show_info(&d);
	return 2;
}

static int upvalues(lua_State *L) {
	TEXT(lua_getupvalue(L, 1, 1));
	TEXT(lua_getupvalue(L, 1, 9));
	TEXT(lua_setupvalue(L, 2, 1));
	NUMBER(lua_upvalueid(L, 1, 1) == lua_upvalueid(L, 2, 1));
	lua_upvaluejoin(L, 1, 1, 2, 1);
	NUMBER(lua_upvalueid(L, 1, 1) == lua_upvalueid(L, 2, 1));
	NUMBER(lua_upvalueid(L, 1, 9) == NULL);
	return 0;
}

static void trace_hook(lua_State *L, lua_Debug *d) {
	int line = d->currentline;
	lua_getinfo(L, "Snr", d);
	printf("event=%d line=%d %s %s", d->event, line, d->what, d->name ? d->name : "?");
	if (d->event == LUA_HOOKRET) printf(" results=%d", d->ntransfer);
	printf("\n");
}

static void yield_hook(lua_State *L, lua_Debug *d) {
	lua_yield(L, 0);
	printf("yielding at line %d\n", d->currentline);
}

static void error_hook(lua_State *L, lua_Debug *d) { luaL_error(L, "out of time"); }

static int set_hook(lua_State *L) {
	static const char *const names[] = {"none", "trace", "yield", "error", "same", NULL};
	lua_State *co = lua_tothread(L, 1);
	lua_Hook hooks[] = {NULL, trace_hook, yield_hook, error_hook, lua_gethook(co)};
	lua_Hook hook = hooks[luaL_checkoption(L, 2, NULL, names)];
	lua_sethook(co, NULL, 0, 0);
	lua_sethook(co, hook, (int)lua_tointeger(L, 3), (int)lua_tointeger(L, 4));
	lua_pushboolean(L, lua_gethook(co) == hook);
	lua_pushinteger(L, lua_gethookmask(co));
	lua_pushinteger(L, lua_gethookcount(co));
	return 3;
}

static int collector(lua_State *L) {
	lua_gc(L, LUA_GCINC, 0, 0, 0);
	NUMBER(lua_gc(L, LUA_GCSTOP));
	NUMBER(lua_gc(L, LUA_GCISRUNNING));
	NUMBER(lua_gc(L, LUA_GCRESTART));
	NUMBER(lua_gc(L, LUA_GCISRUNNING));
	NUMBER(lua_gc(L, LUA_GCSETPAUSE, 160));
	NUMBER(lua_gc(L, LUA_GCSETPAUSE, 200));
	NUMBER(lua_gc(L, LUA_GCSETSTEPMUL, 100));
	NUMBER(lua_gc(L, LUA_GCSTEP, 1 << 20));
	NUMBER(lua_gc(L, LUA_GCCOUNT) > 0 && lua_gc(L, LUA_GCCOUNTB) < 1024);
	NUMBER(lua_gc(L, LUA_GCGEN, 0, 0));
	NUMBER(lua_gc(L, LUA_GCGEN, 0, 0));
	NUMBER(lua_gc(L, 77));
	return 0;
}

static void print_warning(void *prefix, const char *message, int continues) { printf("%s%s%s", (char *)prefix, message, continues ? "" : "\n"); }

static int warnings(lua_State *L) {
	lua_setwarnf(L, lua_toboolean(L, 1) ? print_warning : NULL, "!");
	lua_warning(L, "from ", 1);
	lua_warning(L, "C", 0);
	return 0;
}

static int file_close(lua_State *L) {
	printf("C closes its file\n");
	return luaL_fileresult(L, fclose(((luaL_Stream *)lua_touserdata(L, 1))->f) == 0, NULL);
}

static int file_open(lua_State *L) {
	luaL_Stream *stream = lua_newuserdatauv(L, sizeof *stream, 0);
	stream->closef = NULL;
	luaL_setmetatable(L, LUA_FILEHANDLE);
	if ((stream->f = fopen(lua_tostring(L, 1), lua_tostring(L, 2))) == NULL) return luaL_fileresult(L, 0, lua_tostring(L, 1));
	stream->closef = file_close;
	return 1;
}

// file_use writes its second argument to a handle, or reads a line from it, or with true closes it.
static int file_use(lua_State *L) {
	luaL_Stream *stream = luaL_checkudata(L, 1, LUA_FILEHANDLE);
	lua_CFunction close = stream->closef;
	char line[64];
	if (close == NULL) return luaL_error(L, "closed");
	if (lua_isboolean(L, 2)) return stream->closef = NULL, close(L);
	if (lua_isstring(L, 2)) return luaL_fileresult(L, fputs(lua_tostring(L, 2), stream->f) >= 0, NULL);
	return lua_pushstring(L, fgets(line, sizeof line, stream->f)), 1;
}

static int execute(lua_State *L) {
	fflush(stdout);
	errno = 0;
	return luaL_execresult(L, system(lua_tostring(L, 1)));
}

static int set_variable(lua_State *L) { return lua_isnil(L, 2) ? unsetenv(lua_tostring(L, 1)) : setenv(lua_tostring(L, 1), lua_tostring(L, 2), 1), 0; }

static void *counting_alloc(void *total, void *block, size_t old_size, size_t new_size) {
	*(long long *)total += (long long)new_size - (long long)(block != NULL ? old_size : 0);
	if (new_size > 0) return realloc(block, new_size);
	free(block);
	return NULL;
}

static int states(lua_State *L) {
	static const luaL_Reg libraries[] = {
		{"_G", luaopen_base}, {"package", luaopen_package}, {"coroutine", luaopen_coroutine}, {"table", luaopen_table},
		{"io", luaopen_io}, {"os", luaopen_os}, {"string", luaopen_string}, {"math", luaopen_math}, {"utf8", luaopen_utf8},
		{"debug", luaopen_debug},
	};
	long long total = 0;
	void *data;
	lua_State *inner = lua_newstate(counting_alloc, &total);
	NUMBER(lua_getallocf(inner, &data) == counting_alloc && data == &total);
	NUMBER(lua_atpanic(inner, raise_value) == NULL && lua_atpanic(inner, NULL) == raise_value);
	for (int i = 0; i < 10; i++) luaL_requiref(inner, libraries[i].name, libraries[i].func, i != 9);
	lua_settop(inner, 0);
	NUMBER(luaL_dostring(inner, lua_tostring(L, 1)));
	show(inner, "inner");
	NUMBER(total > 1000000);
	lua_close(inner);
	NUMBER(total);

	inner = luaL_newstate();
	luaL_openlibs(inner);
	lua_setallocf(inner, counting_alloc, &total);
	NUMBER(luaL_dostring(inner, lua_tostring(L, 1)));
	show(inner, "inner");
	NUMBER(total > 1000000);
	lua_close(inner);

	lua_Alloc alloc = lua_getallocf(L, &data);
	alloc(data, memset(alloc(data, NULL, 0, 100), 0, 100), 100, 0);
	NUMBER(lua_version(L));
	NUMBER(lua_setcstacklimit(L, 100));
	NUMBER(strncmp(lua_ident, "$LuaVersion: Lua 5.4", 20));
	return 0;
}

int luaopen_tour(lua_State *L) {
#define F(name) {#name, name}
	static const luaL_Reg functions[] = {
		F(stack), F(describe), F(strings), F(format_one), F(buffers), F(arith), F(compare), F(length), F(tables), F(references),
		F(box), F(unbox), F(set_metatable), F(to_string), F(closures), F(call_address), F(check), F(raise_value), F(call), F(call_k),
		F(pcall_k), F(yield), F(yield_k), F(drive), F(closing), F(load_pieces), F(load_text), F(load_file), F(dump), F(inspect),
		F(upvalues), F(set_hook), F(collector), F(warnings), F(file_open), F(file_use), F(execute), F(set_variable), F(states),
		{NULL, NULL},
	};
	luaL_newlib(L, functions);
	lua_pushlightuserdata(L, &errno);
	lua_setfield(L, -2, "light");
	return 1;
}
