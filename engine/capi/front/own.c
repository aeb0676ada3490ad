//go:build cgo && linux

// This file finds the shared Lua that a host is linked to, which the drop-in hides, and hands the API back to it.

#include <dlfcn.h>
#include <link.h>

#include "front.h"

typedef struct {
	int wanted, seen;
	char *name;
} search;

static int find_name(struct dl_phdr_info *object, size_t size, void *data) {
	search *s = data;
	if (s->seen++ < s->wanted) return 0;
	s->name = strdup(object->dlpi_name);
	return 1;
}

// defines is false for a library that only depends on one that has the function.
static bool defines(void *library, const char *path, const char *function) {
	Dl_info where;
	void *address = dlsym(library, function);
	return address != NULL && dladdr(address, &where) != 0 && strcmp(where.dli_fname, path) == 0;
}

static bool is_luadbg(void *library) {
	const char *ident = dlsym(library, "lua_ident");
	return ident != NULL && strstr(ident, "luadbg") != NULL;
}

// RTLD_NEXT would miss the Lua of a plugin that was loaded privately, so this looks at every library.
// It walks the list anew for each, as dlopen must not be called from inside that walk.
void *luadbg_find_own_lua(void) {
	for (int i = 1;; i++) {
		search s = {.wanted = i};
		if (dl_iterate_phdr(find_name, &s) == 0 || s.name == NULL) return NULL;
		void *library = dlopen(s.name, RTLD_LAZY | RTLD_NOLOAD);
		bool found = library != NULL && defines(library, s.name, "lua_newstate") && !is_luadbg(library);
		free(s.name);
		if (found) return library; // which stays open, whatever becomes of the plugin
		if (library != NULL) dlclose(library);
		dlerror();
	}
}

bool luadbg_is_lua54(void *library) {
	return dlsym(library, "lua_newuserdatauv") != NULL && dlsym(library, "lua_pushexternalstring") == NULL;
}

bool luadbg_is_cpp(void *library) { return dlsym(library, "__cxa_throw") != NULL; }

static void *own_library;

static void missing(void) {
	luadbg_say("the program has called a function that its own Lua does not have");
	abort();
}

static void *own_function(const char *name) {
	void *function = dlsym(own_library, name);
	return function != NULL ? function : (void *)missing;
}

void luadbg_use_own_lua(void *library) {
	own_library = library;
	luadbg_redirect(own_function);
	dlerror();
}
