//go:build cgo && linux

// This file decides, at a process's first State, which Lua it runs on. Until then it only reads.

#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <sys/auxv.h>
#include <unistd.h>

#include "front.h"

bool luadbg_starts_late = true;

// Go calls this, which makes the linker take this file from libluadbg.a.
void luadbg_link_front(void) {}

static struct {
	char *job, *listen, *wait, *unwind;
} settings;

// The environment of a set-user-ID program is another user's, so it is not obeyed.
static char *read_setting(const char *name) {
	const char *value = getauxval(AT_SECURE) ? NULL : getenv(name);
	return value != NULL && *value != '\0' ? strdup(value) : NULL;
}

// This also runs at the first State, which another library's constructor can create before this one's turn.
static void __attribute__((constructor(101))) begin(int argc, char **argv) {
	static bool begun;
	if (begun) return;
	begun = true;
	luadbg_hold_go(argc, argv);
	settings.job = read_setting("LUADBG_HOST");
	settings.listen = read_setting("LUADBG_LISTEN");
	settings.wait = read_setting("LUADBG_WAIT");
	settings.unwind = read_setting("LUADBG_UNWIND");
}

bool luadbg_tell_starter(const char *message) { return settings.job != NULL && luadbg_send_note(settings.job, message); }

static bool job_is_taken;

const char *luadbg_open_job(void) { return job_is_taken ? NULL : settings.job; }

// without_library returns an entry for LD_PRELOAD that lacks the library that the job names, or NULL for an empty one.
static char *without_library(char *entry) {
	const char *library = luadbg_library_of(settings.job);
	char *copy = strdup(entry), *value = copy != NULL ? strchr(copy, '=') + 1 : NULL;
	char *found = library != NULL && value != NULL ? strstr(value, library) : NULL;
	if (found == NULL) return entry;
	const char *rest = found + strlen(library);
	rest += strspn(rest, ": ");
	memmove(found, rest, strlen(rest) + 1);
	return *value != '\0' ? copy : NULL;
}

// leave_environment keeps the children of this process from listening or asking for its job.
// It makes a new array, as another thread may be reading the old one.
static void leave_environment(void) {
	size_t count = 0, kept = 0;
	while (environ != NULL && environ[count] != NULL) count++;
	char **clean = calloc(count + 1, sizeof *clean);
	if (clean == NULL) return;
	for (size_t i = 0; i < count; i++) {
		char *entry = environ[i];
		if (luadbg_is_variable(entry, "LUADBG_HOST") || luadbg_is_variable(entry, "LUADBG_LISTEN")) continue;
		if (settings.job != NULL && luadbg_is_variable(entry, "LD_PRELOAD")) entry = without_library(entry);
		if (entry != NULL) clean[kept++] = entry;
	}
	environ = clean;
}

static enum { ON_LUADBG, ON_OWN_LUA, ON_NOTHING } runs_on;
static void *own_lua;

static void use_own_lua(void) {
	runs_on = ON_OWN_LUA;
	luadbg_use_own_lua(own_lua);
}

static void decline(const char *reason) {
	char message[600];
	snprintf(message, sizeof message, "%s (process %d) %s, so %s.", program_invocation_short_name, (int)getpid(), reason,
		own_lua != NULL ? "it runs on its own Lua, and cannot be debugged" : "it cannot create a Lua state");
	luadbg_say(message);
	if (own_lua != NULL) use_own_lua();
	else runs_on = ON_NOTHING;
}

static bool host_unwinds(void) {
	if (!luadbg_has_exceptions()) return false;
	if (settings.unwind != NULL) return strcmp(settings.unwind, "0") != 0;
	return own_lua == NULL || luadbg_is_cpp(own_lua);
}

static void decide(void) {
	char problem[400];
	begin(1, (char *[]){program_invocation_name, NULL});
	own_lua = luadbg_find_own_lua();
	if (own_lua != NULL && !luadbg_is_lua54(own_lua)) {
		decline("is linked to another version of Lua than 5.4");
		return;
	}
	if (!luadbg_go_fits(problem, sizeof problem)) {
		decline(problem);
		return;
	}
	int job = settings.job != NULL ? luadbg_claim_job(settings.job) : -1;
	job_is_taken = true;
	if (settings.job != NULL || settings.listen != NULL) leave_environment();
	if (settings.job != NULL && job < 0 && own_lua != NULL) {
		use_own_lua();
		return;
	}
	luadbg_host_unwinds = host_unwinds();
	luadbg_start_go(job, settings.job == NULL ? settings.listen : NULL, settings.wait);
}

static lua_State *no_state(void) { return NULL; }

void *luadbg_start(const char *name) {
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	int saved = errno;
	pthread_once(&once, decide);
	errno = saved;
	if (runs_on == ON_OWN_LUA) return dlsym(own_lua, name);
	return runs_on == ON_NOTHING ? (void *)no_state : NULL;
}
