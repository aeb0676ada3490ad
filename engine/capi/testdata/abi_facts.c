// Prints what is compiled into modules, from the reference's headers or, with -DOURS, from luadbg's.

#include <stddef.h>
#include <stdio.h>

#ifdef OURS
#include "../abi.h"
#define EITHER(ours, theirs) ours
#else
#include <lauxlib.h>
#define EITHER(ours, theirs) theirs
#endif

#define FACT(x) printf("%s %lld\n", #x, (long long)(x));
#define RENAMED(type, ours, theirs) \
	printf("%s.%s %zu+%zu\n", #type, #theirs, offsetof(type, EITHER(ours, theirs)), sizeof(((type *)0)->EITHER(ours, theirs)));
#define FIELD(type, name) RENAMED(type, name, name)

int main(void) {
	FACT(LUA_OK) FACT(LUA_YIELD) FACT(LUA_ERRRUN) FACT(LUA_ERRSYNTAX) FACT(LUA_ERRMEM) FACT(LUA_ERRERR) FACT(LUA_ERRFILE)
	FACT(LUA_TNONE) FACT(LUA_TNIL) FACT(LUA_TBOOLEAN) FACT(LUA_TLIGHTUSERDATA) FACT(LUA_TNUMBER) FACT(LUA_TSTRING)
	FACT(LUA_TTABLE) FACT(LUA_TFUNCTION) FACT(LUA_TUSERDATA) FACT(LUA_TTHREAD)
	FACT(LUA_GCSTOP) FACT(LUA_GCRESTART) FACT(LUA_GCCOLLECT) FACT(LUA_GCCOUNT) FACT(LUA_GCCOUNTB) FACT(LUA_GCSTEP)
	FACT(LUA_GCSETPAUSE) FACT(LUA_GCSETSTEPMUL) FACT(LUA_GCISRUNNING) FACT(LUA_GCGEN) FACT(LUA_GCINC)
	FACT(LUA_HOOKCALL) FACT(LUA_HOOKRET) FACT(LUA_HOOKLINE) FACT(LUA_HOOKCOUNT) FACT(LUA_HOOKTAILCALL)
	FACT(LUA_VERSION_NUM) FACT(LUA_MULTRET) FACT(LUAI_MAXSTACK) FACT(LUA_REGISTRYINDEX) FACT(LUA_EXTRASPACE)
	FACT(LUA_IDSIZE) FACT(LUAL_BUFFERSIZE) FACT(LUAL_NUMSIZES)
	FACT(sizeof(lua_Debug)) FACT(sizeof(luaL_Buffer)) FACT(sizeof(luaL_Stream)) FACT(sizeof(luaL_Reg)) FACT(sizeof(lua_KContext))

	FIELD(lua_Debug, event) FIELD(lua_Debug, name) FIELD(lua_Debug, namewhat) FIELD(lua_Debug, what) FIELD(lua_Debug, source)
	FIELD(lua_Debug, srclen) FIELD(lua_Debug, currentline) FIELD(lua_Debug, linedefined) FIELD(lua_Debug, lastlinedefined)
	FIELD(lua_Debug, nups) FIELD(lua_Debug, nparams) FIELD(lua_Debug, isvararg) FIELD(lua_Debug, istailcall)
	FIELD(lua_Debug, ftransfer) FIELD(lua_Debug, ntransfer) FIELD(lua_Debug, short_src) RENAMED(lua_Debug, height, i_ci)
	RENAMED(luaL_Buffer, bytes, b) RENAMED(luaL_Buffer, capacity, size) RENAMED(luaL_Buffer, length, n)
	FIELD(luaL_Buffer, L) RENAMED(luaL_Buffer, first, init)
	FIELD(luaL_Stream, f) FIELD(luaL_Stream, closef) FIELD(luaL_Reg, name) FIELD(luaL_Reg, func)
}
