//go:build cgo && linux

// This file carries the job to a program that is executed with a cleaned environment, as dovecot's are, or by "env -i".
// Without a job, or once this process has started Lua, it passes each call on unchanged.
//
// These functions run in children of vfork, so they allocate only on the stack.

#include <dlfcn.h>
#include <spawn.h>
#include <unistd.h>

#include "front.h"

typedef int executor(const char *, char *const[], char *const[]);
typedef int spawner(pid_t *, const char *, const posix_spawn_file_actions_t *, const posix_spawnattr_t *, char *const[], char *const[]);

static struct {
	executor *execve, *execvpe;
	spawner *posix_spawn, *posix_spawnp;
} next;

// Another library's constructor may execute a program before this one has had its turn.
static void __attribute__((constructor)) find_next(void) {
	if (next.execve != NULL) return;
	next.posix_spawn = dlsym(RTLD_NEXT, "posix_spawn");
	next.posix_spawnp = dlsym(RTLD_NEXT, "posix_spawnp");
	next.execvpe = dlsym(RTLD_NEXT, "execvpe");
	next.execve = dlsym(RTLD_NEXT, "execve");
}

// A launch has either an executor or a spawner.
typedef struct {
	const char *path;
	char *const *args;
	executor **execute;
	spawner **spawn;
	pid_t *child;
	const posix_spawn_file_actions_t *actions;
	const posix_spawnattr_t *attributes;
} launch;

static int start(launch l, char *const env[]) {
	find_next();
	if (l.execute != NULL) return (*l.execute)(l.path, l.args, env);
	return (*l.spawn)(l.child, l.path, l.actions, l.attributes, l.args, env);
}

static int start_with_job(launch l, char *const env[]) {
	const char *job = luadbg_open_job();
	if (job == NULL) return start(l, env);

	size_t count = 0, kept = 0;
	const char *preloaded = "", *library = luadbg_library_of(job);
	bool has_job = false;
	for (; env != NULL && env[count] != NULL; count++) {
		if (luadbg_is_variable(env[count], "LD_PRELOAD")) preloaded = strchr(env[count], '=') + 1;
		if (luadbg_is_variable(env[count], "LUADBG_HOST")) has_job = true;
	}
	bool has_library = library == NULL || strstr(preloaded, library) != NULL;
	if (has_job && has_library) return start(l, env);

	char *completed[count + 3];
	char job_entry[sizeof "LUADBG_HOST=" + strlen(job)], preload_entry[sizeof "LD_PRELOAD=:" + strlen(job) + strlen(preloaded)];
	for (size_t i = 0; i < count; i++) {
		if (has_library || !luadbg_is_variable(env[i], "LD_PRELOAD")) completed[kept++] = env[i];
	}
	if (!has_job) {
		stpcpy(stpcpy(job_entry, "LUADBG_HOST="), job);
		completed[kept++] = job_entry;
	}
	if (!has_library) {
		char *end = stpcpy(stpcpy(preload_entry, "LD_PRELOAD="), library);
		if (*preloaded != '\0') stpcpy(stpcpy(end, ":"), preloaded);
		completed[kept++] = preload_entry;
	}
	completed[kept] = NULL;
	return start(l, completed);
}

// They are weak, so that a host that links libluadbg.a can have its own.
#define REPLACEMENT __attribute__((weak))

REPLACEMENT int execve(const char *path, char *const args[], char *const env[]) {
	return start_with_job((launch){path, args, .execute = &next.execve}, env);
}

REPLACEMENT int execvpe(const char *name, char *const args[], char *const env[]) {
	return start_with_job((launch){name, args, .execute = &next.execvpe}, env);
}

REPLACEMENT int execv(const char *path, char *const args[]) { return execve(path, args, environ); }

REPLACEMENT int execvp(const char *name, char *const args[]) { return execvpe(name, args, environ); }

// execute_listed is for the functions that take their arguments one by one, and may have an environment after them.
static int execute_listed(executor *execute, const char *path, const char *first, va_list rest, bool has_env) {
	size_t count = 1;
	va_list counted;
	va_copy(counted, rest);
	for (const char *arg = first; arg != NULL; arg = va_arg(counted, const char *)) count++;
	va_end(counted);
	char *args[count];
	args[0] = (char *)first;
	for (size_t i = 1; i < count; i++) args[i] = va_arg(rest, char *);
	return execute(path, args, has_env ? va_arg(rest, char **) : environ);
}

#define LISTING(name, execute, has_env) \
	REPLACEMENT int name(const char *path, const char *first, ...) { \
		va_list rest; \
		va_start(rest, first); \
		int result = execute_listed(execute, path, first, rest, has_env); \
		va_end(rest); \
		return result; \
	}

LISTING(execl, execve, false)
LISTING(execle, execve, true)
LISTING(execlp, execvpe, false)

#define SPAWNING(name) \
	REPLACEMENT int name(pid_t *child, const char *path, const posix_spawn_file_actions_t *actions, \
		const posix_spawnattr_t *attributes, char *const args[], char *const env[]) { \
		return start_with_job((launch){path, args, NULL, &next.name, child, actions, attributes}, env); \
	}

SPAWNING(posix_spawn)
SPAWNING(posix_spawnp)
