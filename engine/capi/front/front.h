// This file is what the parts of the front share. None of them may call Go before luadbg_start_go.

#ifndef LUADBG_FRONT_H
#define LUADBG_FRONT_H

#include "bridge.h"

#pragma GCC visibility push(hidden)

// runtime.c

void luadbg_hold_go(int argc, char **argv);
bool luadbg_go_fits(char *problem, size_t size);
void luadbg_start_go(int job, const char *listen, const char *wait);

// job.c. The value is that of LUADBG_HOST.

int luadbg_claim_job(const char *value); // returns the connection, or -1 if the job is not this process's
bool luadbg_send_note(const char *value, const char *message);

// own.c

void *luadbg_find_own_lua(void);
bool luadbg_is_lua54(void *library), luadbg_is_cpp(void *library);
void luadbg_use_own_lua(void *library);

#pragma GCC visibility pop

#endif
