//go:build cgo && (linux || darwin)

// This file exports each function of the API as a jump through a table, so that a process can be given another Lua.

#include "bridge.h"

#ifdef EXPORTS_JUMP

#ifdef __x86_64__
#define JUMP_THROUGH(target) "jmp *" target "(%rip)\n"
#else
#define JUMP_THROUGH(target) "adrp x16, " target "\n ldr x16, [x16, :lo12:" target "]\n br x16\n"
#endif

#define EXPORT(result, name, parameters) \
	__attribute__((visibility("hidden"), used)) void *luadbg_target_##name = (void *)name; \
	__asm__(".pushsection .text\n .balign 8\n .globl " #name "\n .type " #name ", %function\n" #name ":\n" \
		JUMP_THROUGH("luadbg_target_" #name) ".size " #name ", . - " #name "\n .popsection");

EACH_API_FUNCTION(EXPORT)

void luadbg_redirect(void *(*find)(const char *name)) {
#define REDIRECT(result, name, parameters) luadbg_target_##name = find(#name);
	EACH_API_FUNCTION(REDIRECT)
}

#endif
