// A C++ host in a game engine's manner. It prints the same on a Lua that was compiled as C++ and on the drop-in.
// With a script's name, it runs only that.

#include <cstdio>
#include <exception>
#include <lua.hpp>
#include <mutex>
#include <stdexcept>
#include <string>

struct Noisy {
	const char *name;
	~Noisy() { std::printf("~%s, with %d in flight\n", name, std::uncaught_exceptions()); }
};

// A Reference uses the State in its destructor, as those of every binding library do.
struct Reference {
	lua_State *L;
	int number;
	Reference(lua_State *L, int index) : L(L) {
		lua_pushvalue(L, index);
		number = luaL_ref(L, LUA_REGISTRYINDEX);
	}
	~Reference() { luaL_unref(L, LUA_REGISTRYINDEX, number); }
};

struct Collision : std::runtime_error {
	Collision() : std::runtime_error("two bodies in one place") {}
	~Collision() { std::puts("~Collision"); }
};

static std::mutex mutex;

static int locked(lua_State *L) {
	std::lock_guard<std::mutex> guard(mutex);
	Noisy noisy{"locked"};
	lua_pushinteger(L, luaL_checkinteger(L, 1));
	return 1;
}

static int throws(lua_State *L) {
	Noisy noisy{"throws"};
	lua_pushstring(L, "top of the stack");
	throw Collision();
}

static int each(lua_State *L) {
	Noisy noisy{"each"};
	Reference kept(L, 1);
	lua_call(L, lua_gettop(L) - 1, 0);
	return 0;
}

static int field(lua_State *L) {
	Noisy noisy{"field"};
	lua_getfield(L, 1, "x");
	return 1;
}

static int guarded(lua_State *L) {
	try {
		lua_call(L, 0, 0);
	} catch (const std::exception &e) {
		return luaL_error(L, "translated: %s", e.what());
	}
	return 0;
}

static int watched(lua_State *L) {
	try {
		lua_call(L, 0, 0);
	} catch (...) {
		std::puts("something passes");
		throw;
	}
	return 0;
}

static int swallows(lua_State *L) {
	try {
		luaL_error(L, "never seen");
	} catch (...) {
	}
	lua_pushstring(L, "swallowed");
	return 1;
}

static int finished(lua_State *L, int, lua_KContext) { return lua_gettop(L); }

static int wait(lua_State *L) {
	Noisy noisy{"wait"};
	Reference kept(L, 1);
	return lua_yieldk(L, 1, 0, finished);
}

static int during(lua_State *L) {
	Noisy noisy{"during"};
	lua_callk(L, 0, LUA_MULTRET, 0, finished);
	return lua_gettop(L);
}

static int collect(lua_State *L) { return lua_gc(L, LUA_GCCOLLECT); }

static const char script[] = R"(
print(pcall(locked, 'x'))
print(locked(2))
print(xpcall(locked, function(e) print 'handler' return e .. '!' end, 'x'))
print(pcall(field, nil))
print(xpcall(each, function(e) print 'handler' return e end, each, error, 'deep'))
print(select(2, xpcall(each, debug.traceback, function() locked() end)):gsub('\n.-main chunk.*', ''))
print(pcall(throws))
print(xpcall(throws, print))
print(pcall(each, each, throws))
print(pcall(guarded, throws))
print(pcall(watched, error))
print(pcall(watched, throws))
pcall(function() print(swallows()) end) -- PUC Lua fails this call when it returns
print(pcall(table.sort, {1, 2}, function() throws() end))
print(pcall(function()
  local closed <close> = setmetatable({}, {__close = function(_, e) print('closed by', e) end})
  each(error, 'reason')
end))

local gone = setmetatable({}, {__mode = 'k'})
local function tracked(f) gone[f] = true return f end
pcall(each, tracked(function() error(gone) end))
local co = coroutine.wrap(function() wait(tracked {}) return during(function() return coroutine.yield 'inner' end) end)
co()
print(co())
print(co 'outer')
co = nil
collect()
print('references left', next(gone))
print(coroutine.resume(coroutine.create(each), locked, 'x'))
print(coroutine.wrap(pcall)(each, wait, 1))
)";

static const char *throwing_reader(lua_State *L, void *, size_t *) {
	Noisy noisy{"reader"};
	luaL_error(L, "unreadable");
	return nullptr;
}

static void run(lua_State *L, const char *source) {
	int status = luaL_loadbuffer(L, source, std::string(source).size(), "=engine");
	if (status == LUA_OK) status = lua_pcall(L, 0, 0, 0);
	std::printf("status %d: %s\n", status, status != LUA_OK ? lua_tostring(L, -1) : "");
	lua_settop(L, 0);
}

static int call_plainly(lua_State *L) {
	try {
		lua_call(L, 0, 0);
	} catch (const Collision &e) {
		std::printf("the host caught: %s\n", e.what());
	}
	return 0;
}

int main(int argc, char **argv) {
	lua_State *L = luaL_newstate();
	luaL_openlibs(L);
	const luaL_Reg functions[] = {
		{"locked", locked}, {"throws", throws}, {"each", each}, {"field", field}, {"guarded", guarded}, {"watched", watched},
		{"swallows", swallows}, {"wait", wait}, {"during", during}, {"collect", collect}, {nullptr, nullptr},
	};
	lua_pushglobaltable(L);
	luaL_setfuncs(L, functions, 0);
	lua_pop(L, 1);
	if (argc > 1) return luaL_loadfile(L, argv[1]) || call_plainly(L);

	run(L, script);
	run(L, "each(throws)");
	int status = lua_load(L, throwing_reader, nullptr, "=reader", nullptr);
	std::printf("status %d: %s\n", status, lua_tostring(L, -1));
	luaL_loadstring(L, "each(throws)");
	return call_plainly(L);
}
