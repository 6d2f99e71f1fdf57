/* confinement.h - a Lua state for users' code: pure functions only, in bounded time and memory.
 * The deadline is a signal, so a process runs one call at a time, and C functions that Lua calls
 * must neither allocate outside Lua nor take a lock. */
#pragma once

#include <lauxlib.h>

/* Of processor time, so that a busy login node refuses no quick call. */
enum { CONFINED_SECONDS = 1, CONFINED_MIB = 32 };

/* The stack starts with a table of the functions and modules on offer. */
enum { CONFINED_LIBRARY = 1 };

enum confined_ending {
    CONFINED_DONE,
    CONFINED_FAILED, /* the error is on the stack */
    CONFINED_OUT_OF_MEMORY,
    CONFINED_OUT_OF_TIME, /* the state is fit only for confinement_close */
};

/* `globals` name the functions of Lua's base library to offer, and end in NULL. */
lua_State *confinement_open(const char *const *globals);
void confinement_close(lua_State *lua);

/* As lua_pcall. */
enum confined_ending confinement_call(lua_State *lua, int arguments, int results);
