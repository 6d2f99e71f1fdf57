#include "confined/expression.h"

#include "campaign/text.h"
#include "campaign/units.h"

#include <ctype.h>
#include <math.h>

enum { LONGEST_RESULT = 64 * 1024 };

/* The first slots of the Lua stack. */
enum { LIBRARY = CONFINED_LIBRARY, COMPILED = 2, GLOBALS = 3 };

static void push_value(lua_State *lua, const char *text, bool as_real)
{
    int64_t whole = 0;
    double number = 0;
    bool padded = text[0] == '0' && isdigit((unsigned char)text[1]);
    if (!padded && !as_real && parse_integer(text, &whole))
        lua_pushinteger(lua, whole);
    else if (!padded && parse_real(text, &number))
        lua_pushnumber(lua, number);
    else if (string_equals(text, "true") || string_equals(text, "false"))
        lua_pushboolean(lua, *text == 't');
    else
        lua_pushstring(lua, text);
}

static bool is_table(struct named_number_list numbers, const char *name)
{
    size_t length = strlen(name);
    FOR_EACH (number, numbers)
        if (strncmp(number->name, name, length) == 0 && number->name[length] == '.')
            return true;
    return false;
}

static void push_number(lua_State *lua, struct evaluator *evaluator, const char *name, double value)
{
    if (!isnan(value)) {
        lua_pushnumber(lua, value);
        return;
    }
    snprintf(evaluator->name, sizeof evaluator->name, "%s", name);
    lua_pushnil(lua);
}

static int look_up_member(lua_State *lua);

/* Pushes the number or table of that name, if there is one. Its members are looked up as they are
 * read, and are `otherwise` if they are missing. */
static bool push_named(lua_State *lua, struct evaluator *evaluator, const char *name,
                       double otherwise)
{
    const struct variables *variables = evaluator->variables;
    const struct named_number *number = FIND(variables->numbers, name);
    if (number) {
        if (variables->used)
            variables->used[number - variables->numbers.items] = true;
        push_number(lua, evaluator, name, number->value);
        return true;
    }
    if (!is_table(variables->numbers, name))
        return false;
    lua_newtable(lua);
    lua_newtable(lua);
    lua_pushlightuserdata(lua, evaluator);
    number = FIND(variables->numbers, lua_pushfstring(lua, "%s.", name));
    lua_pushnumber(lua, number ? number->value : otherwise);
    lua_pushcclosure(lua, look_up_member, 3);
    lua_setfield(lua, -2, "__index");
    lua_setmetatable(lua, -2);
    return true;
}

/* The __index of a table. Its upvalues are the evaluator, the table's name with its dot, and the
 * value of a missing member. */
static int look_up_member(lua_State *lua)
{
    struct evaluator *evaluator = lua_touserdata(lua, lua_upvalueindex(1));
    double otherwise = lua_tonumber(lua, lua_upvalueindex(3));
    int is_whole = 0;
    lua_Integer whole = lua_tointegerx(lua, 2, &is_whole);
    if (is_whole && lua_type(lua, 2) == LUA_TNUMBER)
        lua_pushinteger(lua, whole);
    const char *name = lua_pushfstring(lua, "%s%s", lua_tostring(lua, lua_upvalueindex(2)),
                                       luaL_tolstring(lua, -1, NULL));
    if (!push_named(lua, evaluator, name, otherwise))
        push_number(lua, evaluator, name, otherwise);
    return 1;
}

/* The __index of the globals. Its upvalues are the evaluator and the library. */
static int look_up(lua_State *lua)
{
    struct evaluator *evaluator = lua_touserdata(lua, lua_upvalueindex(1));
    const char *name = luaL_checkstring(lua, 2);
    const char *text = text_named(evaluator->variables->values, name);
    bool is_number = push_named(lua, evaluator, name, NAN);
    if (text && is_number) {
        evaluator->fault = FAULT_OF_TEXT;
        return luaL_error(lua, "'%s' is both a parameter and a metric, so rename one", name);
    }
    if (text) {
        push_value(lua, text, evaluator->variables->are_real);
    } else if (!is_number && lua_getfield(lua, lua_upvalueindex(2), name) == LUA_TNIL) {
        snprintf(evaluator->name, sizeof evaluator->name, "%s", name);
        evaluator->fault = FAULT_UNKNOWN_NAME;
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

/* Runs in protected mode. Its arguments are the source, the compiled chunks, the globals and
 * the evaluator. */
static int compile_and_call(lua_State *lua)
{
    const char *source = lua_touserdata(lua, 1);
    if (lua_getfield(lua, COMPILED, source) == LUA_TNIL) {
        if (luaL_loadbufferx(lua, source, strlen(source), "=", "t") != LUA_OK) {
            ((struct evaluator *)lua_touserdata(lua, GLOBALS + 1))->fault = FAULT_OF_TEXT;
            return lua_error(lua);
        }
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
    if (evaluator->fault == FAULT_UNKNOWN_NAME) {
        AUTO_STRINGS struct strings known = {0};
        FOR_EACH (number, evaluator->variables->numbers)
            strings_add_owned(
                &known, xformat("%s%s", number->name,
                                number->name[strlen(number->name) - 1] == '.' ? "MEMBER" : ""));
        FOR_EACH (value, evaluator->variables->values)
            strings_add(&known, value->name);
        AUTO_FREE char *names = strings_join(&known, ", ");
        error_set(err, ERROR_INVALID,
                  "'%s' is unknown here; use one of %.800s, or put a text in quotes",
                  evaluator->name, names);
        return;
    }
    if (evaluator->fault == FAULT_OF_VALUES && *evaluator->name) {
        error_set(err, ERROR_NOT_FOUND, "'%.200s' needs %s, which the run did not give", expression,
                  evaluator->name);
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

void evaluator_free(struct evaluator *evaluator)
{
    if (evaluator->lua)
        confinement_close(evaluator->lua);
    evaluator->lua = NULL;
}

/* Leaves the result on the stack. */
static int evaluate(struct evaluator *evaluator, const char *expression,
                    const struct variables *variables, struct error *err)
{
    lua_State *lua = evaluator->lua = evaluator->lua ? evaluator->lua : open_lua(evaluator);
    AUTO_FREE char *source = xformat("return (%s\n)", expression);
    evaluator->variables = variables;
    evaluator->fault = FAULT_OF_VALUES;
    evaluator->name[0] = '\0';
    lua_settop(lua, GLOBALS);
    lua_pushcfunction(lua, compile_and_call);
    lua_pushlightuserdata(lua, source);
    lua_pushvalue(lua, COMPILED);
    lua_pushvalue(lua, GLOBALS);
    lua_pushlightuserdata(lua, evaluator);
    enum confined_ending ending = confinement_call(lua, 4, 1);
    if (ending == CONFINED_OUT_OF_TIME) {
        evaluator_free(evaluator);
        evaluator->fault = FAULT_OF_TEXT;
        error_set(err, ERROR_INVALID,
                  "'%.200s' takes more than %d s; an expression must end at once", expression,
                  CONFINED_SECONDS);
    } else if (ending != CONFINED_DONE) {
        explain(evaluator, expression, err);
    }
    evaluator->variables = NULL;
    return ending == CONFINED_DONE ? 0 : -1;
}

char *evaluator_run(struct evaluator *evaluator, const char *expression,
                    struct named_text_list values, bool *is_boolean, struct error *err)
{
    if (evaluate(evaluator, expression, &(struct variables){.values = values}, err) < 0)
        return NULL;
    *is_boolean = lua_isboolean(evaluator->lua, -1);
    return read_result(evaluator->lua, err);
}

int evaluator_number(struct evaluator *evaluator, const char *expression,
                     const struct variables *variables, double *result, struct error *err)
{
    if (evaluate(evaluator, expression, variables, err) < 0)
        return -1;
    int type = lua_type(evaluator->lua, -1);
    *result = lua_tonumber(evaluator->lua, -1);
    if (type == LUA_TNUMBER && isfinite(*result))
        return 0;
    if (type == LUA_TNIL)
        return error_set(err, ERROR_NOT_FOUND, "'%.200s' gives nil%s%s", expression,
                         *evaluator->name ? ", as the run did not give " : "", evaluator->name);
    if (type == LUA_TNUMBER)
        return error_set(err, ERROR_INVALID,
                         "'%.200s' gives an infinite or undefined number, as a division by 0 does",
                         expression);
    if (type == LUA_TTABLE || type == LUA_TFUNCTION)
        evaluator->fault = FAULT_OF_TEXT;
    return error_set(err, ERROR_INVALID, "'%.200s' gives a %s; make it give a number", expression,
                     lua_typename(evaluator->lua, type));
}
