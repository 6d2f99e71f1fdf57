#include "planner/expression.h"

#include "campaign/text.h"
#include "campaign/units.h"

#include <ctype.h>
#include <math.h>

enum { LONGEST_RESULT = 64 * 1024 };

/* The first slots of the Lua stack. */
enum { LIBRARY = CONFINED_LIBRARY, COMPILED = 2, GLOBALS = 3 };

static void push_value(lua_State *lua, const char *text)
{
    int64_t whole = 0;
    double number = 0;
    bool padded = text[0] == '0' && isdigit((unsigned char)text[1]);
    if (!padded && parse_integer(text, &whole))
        lua_pushinteger(lua, whole);
    else if (!padded && parse_real(text, &number))
        lua_pushnumber(lua, number);
    else if (string_equals(text, "true") || string_equals(text, "false"))
        lua_pushboolean(lua, *text == 't');
    else
        lua_pushstring(lua, text);
}

/* The __index of the globals. Its upvalues are the evaluator and the library. */
static int look_up(lua_State *lua)
{
    struct evaluator *evaluator = lua_touserdata(lua, lua_upvalueindex(1));
    const char *name = luaL_checkstring(lua, 2);
    const char *text = text_named(evaluator->values, name);
    if (text) {
        push_value(lua, text);
    } else if (lua_getfield(lua, lua_upvalueindex(2), name) == LUA_TNIL) {
        snprintf(evaluator->unknown, sizeof evaluator->unknown, "%s", name);
        return luaL_error(lua, "unknown name");
    }
    return 1;
}

static lua_State *open_lua(struct evaluator *evaluator)
{
    static const char *const from_math[] = {"floor", "ceil", "sqrt", "min", "max", "abs", "log"};
    lua_State *lua = confinement_open((const char *const[]){
        "tonumber", "tostring", "type", "select", "ipairs", "error", "assert", NULL});
    lua_getfield(lua, LIBRARY, "math");
    for (size_t i = 0; i < COUNT_OF(from_math); i++) {
        lua_getfield(lua, -1, from_math[i]);
        lua_setfield(lua, LIBRARY, from_math[i]);
    }
    lua_pop(lua, 1);

    lua_newtable(lua);
    lua_newtable(lua);
    lua_newtable(lua);
    lua_pushlightuserdata(lua, evaluator);
    lua_pushvalue(lua, LIBRARY);
    lua_pushcclosure(lua, look_up, 2);
    lua_setfield(lua, -2, "__index");
    lua_setmetatable(lua, GLOBALS);
    return lua;
}

/* Runs in protected mode. Its arguments are the source, the compiled chunks and the globals. */
static int compile_and_call(lua_State *lua)
{
    const char *source = lua_touserdata(lua, 1);
    if (lua_getfield(lua, COMPILED, source) == LUA_TNIL) {
        if (luaL_loadbufferx(lua, source, strlen(source), "=", "t") != LUA_OK)
            return lua_error(lua);
        lua_pushvalue(lua, GLOBALS);
        lua_setupvalue(lua, -2, 1);
        lua_pushvalue(lua, -1);
        lua_setfield(lua, COMPILED, source);
    }
    lua_call(lua, 0, 1);
    return 1;
}

static void explain(struct evaluator *evaluator, const char *expression, struct error *err)
{
    if (*evaluator->unknown) {
        AUTO_STRINGS struct strings known = {0};
        FOR_EACH (value, evaluator->values)
            strings_add(&known, value->name);
        AUTO_FREE char *names = strings_join(&known, ", ");
        error_set(err, ERROR_INVALID,
                  "'%s' is unknown here; use one of %s, or put a text in quotes",
                  evaluator->unknown, names);
        return;
    }
    const char *message = lua_type(evaluator->lua, -1) == LUA_TSTRING
                              ? lua_tostring(evaluator->lua, -1)
                              : "it failed";
    const char *hint = strstr(expression, "!=") ? "Lua writes != as ~="
                       : strstr(expression, "&&") || strstr(expression, "||")
                           ? "Lua writes && as and, and || as or"
                       : strstr(expression, "{{") ? "write names without braces"
                       : strstr(expression, "**") ? "Lua writes ** as ^"
                                                  : "correct this Lua expression";
    error_set(err, ERROR_INVALID, "%.400s; %s",
              *message == ':' ? message + strspn(message, ":0123456789 ") : message, hint);
}

static char *read_result(lua_State *lua, struct error *err)
{
    int type = lua_type(lua, -1);
    double number = lua_tonumber(lua, -1);
    if (type == LUA_TBOOLEAN)
        return xstrdup(lua_toboolean(lua, -1) ? "true" : "false");
    if (lua_isinteger(lua, -1))
        return xformat("%lld", (long long)lua_tointeger(lua, -1));
    /* Fourteen digits, as in Lua, so that 64^(1/3) is 4. */
    if (type == LUA_TNUMBER && isfinite(number))
        return xformat(number == floor(number) && fabs(number) < 1e18 ? "%.0f" : "%.14g",
                       number + 0.0);
    if (type == LUA_TSTRING && lua_rawlen(lua, -1) <= LONGEST_RESULT)
        return xstrdup(lua_tostring(lua, -1));
    error_set(err, ERROR_INVALID,
              "it gives %s; make it give a number or a text for every configuration",
              type == LUA_TNUMBER   ? "an infinite or undefined number"
              : type == LUA_TSTRING ? "more than 64 KiB"
                                    : lua_typename(lua, type));
    return NULL;
}

char *evaluator_run(struct evaluator *evaluator, const char *expression,
                    struct named_text_list values, bool *is_boolean, struct error *err)
{
    lua_State *lua = evaluator->lua = evaluator->lua ? evaluator->lua : open_lua(evaluator);
    AUTO_FREE char *source = xformat("return (%s\n)", expression);
    evaluator->values = values;
    evaluator->unknown[0] = '\0';
    lua_pushcfunction(lua, compile_and_call);
    lua_pushlightuserdata(lua, source);
    lua_pushvalue(lua, COMPILED);
    lua_pushvalue(lua, GLOBALS);
    char *result = NULL;
    enum confined_ending ending = confinement_call(lua, 3, 1);
    if (ending == CONFINED_OUT_OF_TIME) {
        error_set(err, ERROR_INVALID,
                  "'%.200s' takes more than %d s; an expression must end at once", expression,
                  CONFINED_SECONDS);
        return NULL;
    }
    *is_boolean = lua_isboolean(lua, -1);
    if (ending == CONFINED_DONE)
        result = read_result(lua, err);
    else
        explain(evaluator, expression, err);
    lua_settop(lua, GLOBALS);
    return result;
}
