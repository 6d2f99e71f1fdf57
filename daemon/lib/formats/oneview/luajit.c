#include "formats/oneview/luajit.h"

#include "campaign/text.h"

#include <ctype.h>
#include <string.h>

/* It gets the library, and Lua's whole base library as its globals. */
static const char adaptation[] =
    "local library = ...\n"
    "local string, table, math = library.string, library.table, library.math\n"
    "local format, gsub, gmatch = string.format, string.gsub, string.gmatch\n"
    "local concat, sort, unpack = table.concat, table.sort, table.unpack\n"
    "local function text(v)\n"
    "  if type(v) ~= 'number' then return v end\n"
    "  return v ~= v and 'nan' or format('%.14g', v)\n"
    "end\n"
    "local function whole(v) return type(v) == 'number' and (math.modf(v)) or v end\n"
    "library.tostring = function(v) return tostring(text(v)) end\n"

    /* Arguments are texts (s), whole numbers (i) or left alone. */
    "local function convert(f, kinds)\n"
    "  return function(...)\n"
    "    local arguments = {...}\n"
    "    for i, kind in ipairs(kinds) do\n"
    "      if kind == 's' then arguments[i] = text(arguments[i]) end\n"
    "      if kind == 'i' then arguments[i] = whole(arguments[i]) end\n"
    "    end\n"
    "    return f(unpack(arguments, 1, select('#', ...)))\n"
    "  end\n"
    "end\n"
    "for name, kinds in pairs{byte = {'s', 'i', 'i'}, find = {'s', 's', 'i'}, len = {'s'},\n"
    "    gmatch = {'s', 's'}, lower = {'s'}, match = {'s', 's', 'i'}, rep = {'s', 'i', 's'},\n"
    "    reverse = {'s'}, sub = {'s', 'i', 'i'}, upper = {'s'}} do\n"
    "  string[name] = convert(string[name], kinds)\n"
    "end\n"
    "local kind_of = {s = 's', c = 'i', d = 'i', i = 'i', o = 'i', x = 'i', X = 'i'}\n"
    "function string.format(pattern, ...)\n"
    "  local kinds = {'s'}\n"
    "  for letter in gmatch(pattern, '%%[-+ #%d.]*(.)') do\n"
    "    if letter ~= '%' then kinds[#kinds + 1] = kind_of[letter] or '' end\n"
    "  end\n"
    "  return convert(format, kinds)(pattern, ...)\n"
    "end\n"
    "function string.gsub(subject, pattern, with, most)\n"
    "  local by = text(with)\n"
    "  if type(with) == 'table' then by = function(key) return text(with[key]) end end\n"
    "  if type(with) == 'function' then by = function(...) return text((with(...))) end end\n"
    "  return gsub(text(subject), text(pattern), by, whole(most))\n"
    "end\n"
    "function table.concat(list, separator, first, last)\n"
    "  local texts = {}\n"
    "  for key, value in next, list do texts[key] = text(value) end\n"
    "  return concat(texts, text(separator), first or 1, last or #list)\n"
    "end\n"

    "library.unpack, library.print = unpack, function() end\n"
    "function table.getn(list) return #list end\n"
    "function math.pow(x, y) return x ^ y end\n"
    "function math.log10(x) return math.log(x, 10) end\n"

    /* Lua's own order changes from process to process, and a plan must not. */
    "local function before(a, b)\n"
    "  if type(a) ~= type(b) then return type(a) < type(b) end\n"
    "  if type(a) == 'number' then return a < b end\n"
    "  return tostring(a) < tostring(b)\n"
    "end\n"
    "function library.pairs(map)\n"
    "  local keys, i = {}, 0\n"
    "  for key in next, map do keys[#keys + 1] = key end\n"
    "  sort(keys, before)\n"
    "  return function()\n"
    "    repeat i = i + 1 until keys[i] == nil or map[keys[i]] ~= nil\n"
    "    return keys[i], map[keys[i]]\n"
    "  end\n"
    "end\n"
    "local function unless_out_of_memory(ok, ...)\n"
    "  if not ok and ... == 'not enough memory' then error(..., 0) end\n"
    "  return ok, ...\n"
    "end\n"
    "function library.pcall(...) return unless_out_of_memory(pcall(...)) end\n"

    /* a .. b has become a .. joint .. b, which Lua works through from the right. */
    "local joining = {}\n"
    "local joint = setmetatable({}, joining)\n"
    "local function piece(v)\n"
    "  if type(v) == 'string' or type(v) == 'number' then return text(v) end\n"
    "  error('attempt to concatenate a ' .. type(v) .. ' value', 3)\n"
    "end\n"
    "function joining.__concat(left, right)\n"
    "  if left == joint then return setmetatable({piece(right)}, joining) end\n"
    "  return piece(left) .. right[1]\n"
    "end\n"
    "local lines = setmetatable({}, {__mode = 'k'})\n"
    "return joint, function(line, new) lines[new] = line return new end, lines\n";

void luajit_adapt(lua_State *lua)
{
    luaL_loadbufferx(lua, adaptation, strlen(adaptation), "=library", "t");
    lua_pushvalue(lua, CONFINED_LIBRARY);
    lua_call(lua, 1, 3);
}

/* The end of a text or comment in long brackets, such as [==[ ]==], or NULL if none starts. */
static const char *skip_long_brackets(const char *at)
{
    size_t level = *at == '[' ? strspn(at + 1, "=") : 0;
    if (*at != '[' || at[level + 1] != '[')
        return NULL;
    for (at += level + 2; *(at += strcspn(at, "]")); at++)
        if (strspn(at + 1, "=") == level && at[level + 1] == ']')
            return at + level + 2;
    return at;
}

static const char *skip_token(const char *at)
{
    const char *end = skip_long_brackets(string_starts(at, "--") ? at + 2 : at);
    if (end)
        return end;
    if (string_starts(at, "--"))
        return at + strcspn(at, "\n");
    if (*at == '"' || *at == '\'') {
        for (end = at + 1; *end && *end != *at; end++)
            end += *end == '\\' && end[1];
        return end + (*end != '\0');
    }
    if (string_starts(at, ".."))
        return at + (at[2] == '.' ? 3 : 2);
    bool is_number = isdigit((unsigned char)at[*at == '.']);
    const char *exponent = *at == '0' && (at[1] == 'x' || at[1] == 'X') ? "pP" : "eE";
    for (end = at; isalnum((unsigned char)*end) || *end == '_' || (is_number && *end == '.'); end++)
        end += is_number && strchr(exponent, *end) && (end[1] == '-' || end[1] == '+');
    return end > at ? end : at + 1;
}

char *luajit_rewrite(const char *source)
{
    struct text rewritten = {0};
    size_t line = 1;
    text_append(&rewritten, "local __joint, __table = ...; ");
    for (const char *at = source; *at;) {
        size_t length = (size_t)(skip_token(at) - at);
        if (*at == '{')
            text_printf(&rewritten, "(__table(%zu, ", line);
        text_append_bytes(&rewritten, at, length);
        if (*at == '}')
            text_append(&rewritten, "))");
        else if (length == 2 && string_starts(at, ".."))
            text_append(&rewritten, " __joint .. ");
        else if (strspn(at, "0123456789") == length)
            text_append(&rewritten, ".0");
        for (; length; length--)
            line += *at++ == '\n';
    }
    return text_take(&rewritten);
}
