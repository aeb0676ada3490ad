// A server with a State for each argument, and a pool of threads of which any may run any State.
// Each line of input, "SERVICE WORD", is given to a new coroutine. Its first yield asks for the time.

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <lauxlib.h>
#include <lua.h>
#include <lualib.h>

enum { WORKERS = 4, MAX_SERVICES = 8 };

static struct {
	pthread_mutex_t lock;
	const char *name;
	lua_State *L;
} services[MAX_SERVICES];

static void *allocate(void *data, void *block, size_t old_size, size_t new_size) {
	if (new_size > 0) return realloc(block, new_size);
	free(block);
	return NULL;
}

static int traceback(lua_State *L) {
	luaL_traceback(L, L, lua_tostring(L, 1), 1);
	return 1;
}

static int shout(lua_State *L) {
	lua_pushfstring(L, "%s!", luaL_checkstring(L, 1));
	return 1;
}

// start leaves the script's result, its handler, at index 2.
static lua_State *start(const char *name) {
	lua_State *L = lua_newstate(allocate, NULL);
	luaL_openlibs(L);
	lua_register(L, "shout", shout);
	lua_pushcfunction(L, traceback);
	if (luaL_loadfile(L, "tally.lua") != LUA_OK || (lua_pushstring(L, name), lua_pcall(L, 1, 1, 1)) != LUA_OK) {
		fprintf(stderr, "%s\n", lua_tostring(L, -1));
		exit(1);
	}
	return L;
}

static void handle(lua_State *L, const char *name, const char *word) {
	lua_State *co = lua_newthread(L);
	lua_pushvalue(L, 2);
	lua_xmove(L, co, 1);
	lua_pushstring(co, word);
	int results;
	while (lua_resume(co, L, 1, &results) == LUA_YIELD) {
		lua_pop(co, results);
		lua_pushinteger(co, 1200);
	}
	printf("%s: %s\n", name, lua_tostring(co, -1));
	fflush(stdout);
	lua_settop(L, 2);
}

static void *work(void *unused) {
	char line[100], name[100], word[100];
	while (fgets(line, sizeof line, stdin) != NULL) {
		for (int i = 0; services[i].L != NULL && sscanf(line, "%s %s", name, word) == 2; i++) {
			if (strcmp(services[i].name, name) != 0) continue;
			pthread_mutex_lock(&services[i].lock);
			handle(services[i].L, name, word);
			pthread_mutex_unlock(&services[i].lock);
		}
	}
	return NULL;
}

int main(int argc, char **argv) {
	for (int i = 1; i < argc && i < MAX_SERVICES; i++) {
		pthread_mutex_init(&services[i - 1].lock, NULL);
		services[i - 1].name = argv[i];
		services[i - 1].L = start(argv[i]);
	}
	puts("ready");
	fflush(stdout);
	pthread_t workers[WORKERS];
	for (int i = 0; i < WORKERS; i++) pthread_create(&workers[i], NULL, work, NULL);
	for (int i = 0; i < WORKERS; i++) pthread_join(workers[i], NULL);
	for (int i = 0; services[i].L != NULL; i++) lua_close(services[i].L);
	return 7;
}
