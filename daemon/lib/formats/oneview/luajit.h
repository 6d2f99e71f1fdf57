/* luajit.h - make Lua 5.4 compute and print as the LuaJIT within MAQAO does.
 * There every number is a double printed as %.14g, so 10 / 2 .. "" is "5", not "5.0". Lua has no
 * hook for that, so a file is rewritten before it runs, with every line where it was. */
#pragma once

#include "confined/confinement.h"

/* Rewrites valid Lua. The chunk takes as arguments the two helpers below. The caller frees it. */
char *luajit_rewrite(const char *source);

/* Adapts the library at CONFINED_LIBRARY, and pushes the two helpers and then a table that will
 * map each of the file's tables to the line on which it starts. */
void luajit_adapt(lua_State *lua);
