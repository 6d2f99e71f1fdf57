/* read_lua.c - run a ONE View file in confinement. Its global variables are the settings. */
#include "formats/oneview/source.h"

#include "core/syntax/tokens.h"
#include "formats/oneview/keys.h"
#include "formats/oneview/luajit.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* The first slots of the Lua stack. The last three are keyed by a global's name. */
enum { JOINT = CONFINED_LIBRARY + 1, MARK_TABLE, TABLE_LINES, VALUES, LINES, READ };

/* The file's chunk has no name, so that messages about it start with ":LINE:". */
#define CHUNK_NAME "="

struct execution {
    struct source *source;
    lua_State *lua;
    volatile int line; /* where the file has got to */
    int forbidden_line;
    const char *forbidden; /* the first such name that it asked for, even within a pcall */
    int unset_line;
    char unset[64]; /* the last global that it read in vain */
};

static struct execution *execution_of(lua_State *lua)
{
    return *(struct execution **)lua_getextraspace(lua);
}

static void follow_line(lua_State *lua, lua_Debug *where)
{
    lua_getinfo(lua, "S", where);
    if (string_equals(where->source, CHUNK_NAME))
        execution_of(lua)->line = where->currentline;
}

static int calling_line(lua_State *lua)
{
    lua_Debug where;
    bool known = lua_getstack(lua, 1, &where) && lua_getinfo(lua, "Sl", &where) &&
                 string_equals(where.source, CHUNK_NAME);
    return known ? where.currentline : execution_of(lua)->line;
}

/* The __index of the globals. Its upvalues are VALUES, READ and the library. */
static int get_global(lua_State *lua)
{
    static const char *const forbidden[] = {"os",      "io",   "require", "dofile",     "loadfile",
                                            "package", "load", "debug",   "loadstring", "ffi"};
    struct execution *execution = execution_of(lua);
    const char *name = luaL_checkstring(lua, 2);
    if (lua_getfield(lua, lua_upvalueindex(1), name) != LUA_TNIL) {
        lua_pushboolean(lua, true);
        lua_setfield(lua, lua_upvalueindex(2), name);
        return 1;
    }
    if (lua_getfield(lua, lua_upvalueindex(3), name) != LUA_TNIL)
        return 1;
    int which = string_index(name, forbidden, COUNT_OF(forbidden));
    if (which < 0) {
        execution->unset_line = calling_line(lua);
        snprintf(execution->unset, sizeof execution->unset, "%s", name);
        return 1;
    }
    if (!execution->forbidden) {
        execution->forbidden_line = calling_line(lua);
        execution->forbidden = forbidden[which];
    }
    return luaL_error(lua, "%s is out of reach", name);
}

/* The __newindex of the globals. Its upvalues are VALUES and LINES. */
static int set_global(lua_State *lua)
{
    const char *name = luaL_checkstring(lua, 2);
    lua_setfield(lua, lua_upvalueindex(1), name);
    lua_pushinteger(lua, calling_line(lua));
    lua_setfield(lua, lua_upvalueindex(2), name);
    return 0;
}

static void push_globals(lua_State *lua)
{
    lua_newtable(lua);
    lua_pushvalue(lua, -1);
    lua_setfield(lua, CONFINED_LIBRARY, "_G");
    lua_newtable(lua);
    lua_pushvalue(lua, VALUES);
    lua_pushvalue(lua, READ);
    lua_pushvalue(lua, CONFINED_LIBRARY);
    lua_pushcclosure(lua, get_global, 3);
    lua_setfield(lua, -2, "__index");
    lua_pushvalue(lua, VALUES);
    lua_pushvalue(lua, LINES);
    lua_pushcclosure(lua, set_global, 2);
    lua_setfield(lua, -2, "__newindex");
    lua_setmetatable(lua, -2);
}

/* Its arguments are the text, and then either nothing, to check the syntax alone, or the two
 * helpers and the globals. */
static int compile_and_run(lua_State *lua)
{
    const char *text = lua_touserdata(lua, 1);
    if (luaL_loadbufferx(lua, text, strlen(text), CHUNK_NAME, "t") != LUA_OK)
        return lua_error(lua);
    lua_replace(lua, 1);
    if (lua_gettop(lua) > 1) {
        lua_setupvalue(lua, 1, 1);
        lua_call(lua, 2, 0);
    }
    return 0;
}

static enum confined_ending check_syntax(struct execution *execution)
{
    lua_settop(execution->lua, READ);
    lua_pushcfunction(execution->lua, compile_and_run);
    lua_pushlightuserdata(execution->lua, execution->source->text.data);
    return confinement_call(execution->lua, 1, 0);
}

static enum confined_ending run(struct execution *execution)
{
    lua_State *lua = execution->lua;
    AUTO_FREE char *rewritten = luajit_rewrite(execution->source->text.data);
    lua_pushcfunction(lua, compile_and_run);
    lua_pushlightuserdata(lua, rewritten);
    lua_pushvalue(lua, JOINT);
    lua_pushvalue(lua, MARK_TABLE);
    push_globals(lua);
    lua_sethook(lua, follow_line, LUA_MASKLINE, 0);
    return confinement_call(lua, 4, 0);
}

static bool looks_like_code(const char *line)
{
    size_t length = strspn(line, NAME_BYTES ".");
    AUTO_FREE char *word = xstrndup(line, length);
    char next = line[length + strspn(line + length, " \t")];
    return (string_starts(line, "--") && line[2] == '[') ||
           word_is_among(word, "local function for while if do repeat") ||
           (islower((unsigned char)*word) && oneview_key_known(word)) ||
           (length && (next == '=' || line[length] == '(' || line[length] == '['));
}

/* Blanks the prose above the first statement, and returns whether there was any. */
static bool drop_title(struct source *source)
{
    bool dropped = false;
    for (char *at = source->text.data; *(at += strspn(at, " \t\n")) && !looks_like_code(at);) {
        size_t length = strcspn(at, "\n");
        if (!string_starts(at, "--")) {
            source_skip_prose(source, at);
            memset(at, ' ', length);
            dropped = true;
        }
        at += length;
    }
    return dropped;
}

static json_object *explain(const struct execution *execution, enum confined_ending ending,
                            bool has_run)
{
    const struct source *source = execution->source;
    size_t line = (size_t)execution->line;
    if (execution->forbidden)
        return source_refuse(source, (size_t)execution->forbidden_line,
                             "'%s' is refused, as a configuration may not reach files, processes "
                             "or the environment; write the value itself",
                             execution->forbidden);
    if (ending == CONFINED_OUT_OF_TIME)
        return source_refuse(
            source, line, "it is still running here after %d s; a configuration must end at once",
            CONFINED_SECONDS);
    const char *message = lua_type(execution->lua, -1) == LUA_TSTRING
                              ? lua_tostring(execution->lua, -1)
                              : "it raises an error";
    if (ending == CONFINED_OUT_OF_MEMORY || string_equals(message, "not enough memory"))
        return source_refuse(source, line, "it needs more than %d MiB of memory here",
                             CONFINED_MIB);
    if (*message == ':' || string_starts(message, "library:")) {
        char *end = NULL;
        size_t number = strtoul(strchr(message, ':') + 1, &end, 10);
        line = *message == ':' ? number : line;
        message = end + strspn(end, ": ");
    }
    if (strstr(message, "concatenate a nil") && line == (size_t)execution->unset_line)
        return source_refuse(source, line, "%.400s; '%s' is not set", message, execution->unset);
    /* "a "/b/" c" is valid Lua, which divides. */
    if (string_starts(message, "attempt to") &&
        (strstr(message, "'string'") || strstr(message, "call a string")))
        return source_refuse(source, line, "%.400s; write \\\" for a quote within a text", message);
    if (has_run)
        return source_refuse(source, line, "%.400s", message);
    return source_refuse(source, line, "not valid Lua: %.400s; %s", message,
                         strstr(message, "<eof>") && !strstr(message, "<eof> expected")
                             ? "the file may be cut short"
                             : "check the commas, and write \\\" for a quote within a text");
}

/* ---- From Lua's values to settings. Nothing here allocates within Lua, so nothing throws. ---- */

/* NULL for what has no text. The caller frees it. */
static char *scalar_text(lua_State *lua, int index)
{
    switch (lua_type(lua, index)) {
    case LUA_TSTRING:
        return xstrdup(lua_tostring(lua, index));
    case LUA_TNUMBER:
        return xformat("%.14g", lua_tonumber(lua, index));
    case LUA_TBOOLEAN:
        return xstrdup(lua_toboolean(lua, index) ? "true" : "false");
    default:
        return NULL;
    }
}

/* What one of our own tables holds for the value at `index`, as a number. */
static size_t recorded(lua_State *lua, int table, int index)
{
    lua_pushvalue(lua, index);
    lua_rawget(lua, table);
    size_t number =
        lua_isnumber(lua, -1) ? (size_t)lua_tonumber(lua, -1) : (size_t)lua_toboolean(lua, -1);
    lua_pop(lua, 1);
    return number;
}

/* A global that the file itself uses is no mistake, though it is no key. */
static bool is_helper(lua_State *lua, const char *name)
{
    const struct oneview_key *key = oneview_key_find(name, false);
    bool is_key = key ? string_equals(name, key->name) || string_equals(name, key->old_name)
                      : oneview_key_known(name);
    return !is_key && (lua_isfunction(lua, -1) || recorded(lua, READ, -2));
}

static json_object *read_value(struct execution *execution, size_t line, int depth);

/* Reads the table on top of the stack. Globals come in the order of their lines, and other keys
 * in that of their names. */
static json_object *read_table(struct execution *execution, size_t line, int depth)
{
    enum { LINE_DIGITS = 10 };
    lua_State *lua = execution->lua;
    AUTO_JSON json_object *members = json_object_new_object();
    AUTO_STRINGS struct strings order = {0};
    for (lua_pushnil(lua); lua_next(lua, -2); lua_pop(lua, 1)) {
        AUTO_FREE char *key = scalar_text(lua, -2);
        if (!key)
            return source_refuse(execution->source, line, "a key must be a name or a number");
        if (!depth && is_helper(lua, key))
            continue;
        size_t own_line = depth ? line : recorded(lua, LINES, -2);
        if (source_put(execution->source, own_line, members, key,
                       read_value(execution, own_line, depth + 1)) < 0)
            return NULL;
        strings_add_owned(&order, xformat("%0*zu%s", LINE_DIGITS, own_line, key));
    }
    strings_sort(&order);
    json_object *map = source_node(execution->source, line, json_object_new_object());
    for (size_t i = 0; map && i < order.count; i++)
        put_from(map, order.items[i] + LINE_DIGITS, members);
    return map && depth ? source_numbered(map) : map;
}

static json_object *read_value(struct execution *execution, size_t line, int depth)
{
    lua_State *lua = execution->lua;
    if (lua_istable(lua, -1)) {
        size_t start = recorded(lua, TABLE_LINES, -1);
        line = start ? start : line;
        if (depth > SETTINGS_DEEPEST)
            return source_refuse(execution->source, line,
                                 "a table holds itself, or is nested more than %d deep",
                                 SETTINGS_DEEPEST);
        return read_table(execution, line, depth);
    }
    AUTO_FREE char *text = scalar_text(lua, -1);
    if (!text)
        return source_refuse(execution->source, line, "a %s cannot be a setting; call it",
                             luaL_typename(lua, -1));
    bool is_string = lua_type(lua, -1) == LUA_TSTRING;
    return source_text(execution->source, line, is_string ? lua_tostring(lua, -1) : text,
                       is_string ? lua_rawlen(lua, -1) : strlen(text));
}

static json_object *execute(struct execution *execution)
{
    enum confined_ending ending = check_syntax(execution);
    if (ending == CONFINED_FAILED && drop_title(execution->source))
        ending = check_syntax(execution);
    if (ending != CONFINED_DONE)
        return explain(execution, ending, false);
    ending = run(execution);
    if (ending != CONFINED_DONE || execution->forbidden)
        return explain(execution, ending, true);
    lua_State *lua = execution->lua;
    if (!lua_checkstack(lua, 4 * SETTINGS_DEEPEST))
        return explain(execution, CONFINED_OUT_OF_MEMORY, true);
    lua_pushvalue(lua, VALUES);
    return read_table(execution, 1, 0);
}

json_object *source_read_lua(struct source *source)
{
    lua_State *lua = confinement_open((const char *const[]){"tonumber", "type", "select", "ipairs",
                                                            "next", "error", "assert", NULL});
    struct execution execution = {.source = source, .lua = lua, .line = 1};
    *(struct execution **)lua_getextraspace(lua) = &execution;
    luajit_adapt(lua);
    while (lua_gettop(lua) < READ)
        lua_newtable(lua);
    json_object *settings = execute(&execution);
    confinement_close(lua);
    return settings;
}
