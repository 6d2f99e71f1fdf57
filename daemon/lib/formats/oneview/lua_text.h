/* lua_text.h - write a setting as Lua, for MAQAO to read. */
#pragma once

#include "campaign/json.h"
#include "campaign/text.h"

/* Types are lost by now, so what reads as a number or a boolean is one. Keys are sorted. */
void lua_text_write(struct text *lua, json_object *node);
