/* walk_expansion.c - the value of a shell's word, as far as that is known without running it. */
#include "identity/walk.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* A value that doubles itself line by line would otherwise have no bound. */
enum { LONGEST_VALUE = 64 * 1024, DEEPEST_DEFAULT = 4 };

struct expander {
    const struct walk *walk;
    struct arena *arena;
    const struct shell_scope *scope;
    const char *end;
    int depth;
    struct text value;
    struct expansion result;
};

/* Where the bracket that opens at `at` closes, or the word's end. */
static const char *closing(const char *at, const char *end)
{
    char opener = *at;
    char closer = opener == '(' ? ')' : '}';
    for (int depth = 0; at < end; at++)
        if ((depth += (*at == opener) - (*at == closer)) == 0)
            break;
    return at;
}

static void append_directory(struct expander *expander)
{
    text_append(&expander->value, expander->scope->lost ? MARK_DOUBT : "");
    text_append(&expander->value, expander->scope->directory);
}

static void append_script_directory(struct expander *expander)
{
    const char *script = expander->scope->script;
    AUTO_FREE char *directory = script ? path_directory(script) : NULL;
    text_append(&expander->value, directory ? directory : MARK_UNKNOWN);
}

/* Scripts have many ways to spell the directory that they lie in, and all use dirname. */
static void expand_command(struct expander *expander, const char *start, const char *end)
{
    AUTO_FREE char *text = xstrndup(start, (size_t)(end - start));
    if (string_equals(text, "pwd") || string_equals(text, "pwd -P")) {
        append_directory(expander);
    } else if (strstr(text, "dirname") && (strstr(text, "$0") || strstr(text, "BASH_SOURCE"))) {
        append_script_directory(expander);
        for (const char *at = strstr(text, "dirname"); (at = strstr(at + 1, "dirname"));)
            text_append(&expander->value, "/..");
        for (const char *at = text; (at = strstr(at, "/..")); at++)
            text_append(&expander->value, "/..");
    } else {
        text_append(&expander->value, MARK_UNKNOWN);
        *APPEND(expander->arena, &expander->result.commands) = start;
    }
}

static const char *look_up(const struct expander *expander, const char *name)
{
    const struct shell_scope *scope = expander->scope;
    if (string_equals(name, "0") || string_equals(name, "BASH_SOURCE"))
        return scope->script;
    if (!isdigit((unsigned char)*name))
        return scope_get(expander->walk, scope, name);
    char *const *argument = scope->arguments;
    for (int skipped = *name - '1'; argument && *argument && skipped > 0; skipped--)
        argument++;
    return argument ? *argument : NULL;
}

/* `rest` is what follows the name within braces. */
static void expand_variable(struct expander *expander, const char *name, const char *rest)
{
    struct text *value = &expander->value;
    const char *known = look_up(expander, name);
    bool is_search_path = strlen(name) > strlen("PATH") && strstr(name, "PATH");
    rest += string_starts(rest, "[0]") ? strlen("[0]") : 0;
    /* A function or `shift` changes what $1 means, and `module` any variable. */
    if ((isdigit((unsigned char)*name) && *name != '0') || expander->walk->found->opaque)
        text_append(value, MARK_DOUBT);
    if (string_equals(name, "PWD")) {
        append_directory(expander);
    } else if (string_equals(rest, "%/*") && known && known == expander->scope->script) {
        append_script_directory(expander);
    } else if (!*rest || string_equals(rest, ":-") || (known && string_starts(rest, ":-"))) {
        text_append(value, known ? known : is_search_path ? "" : MARK_UNKNOWN);
    } else if (string_starts(rest, ":-") && expander->depth < DEEPEST_DEFAULT) {
        struct expansion fallback =
            expand_word(expander->walk, expander->arena, expander->scope, rest + strlen(":-"),
                        rest + strlen(rest), expander->depth + 1);
        text_printf(value, MARK_DOUBT "%s", fallback.value);
    } else if (string_starts(rest, ":+:$") && is_search_path) {
        text_printf(value, "%s%s", known && *known ? ":" : "", known ? known : "");
    } else {
        text_append(value, MARK_UNKNOWN);
    }
}

/* `at` is at the dollar sign. Returns what follows the expansion. */
static const char *expand_dollar(struct expander *expander, const char *at)
{
    const char *start = at + 1;
    if (*start == '(' || *start == '{') {
        const char *close = closing(start, expander->end);
        AUTO_FREE char *inside = xstrndup(start + 1, (size_t)(close - start - 1));
        AUTO_FREE char *name = xstrndup(inside, strspn(inside, NAME_BYTES));
        if (*start == '{' && *name)
            expand_variable(expander, name, inside + strlen(name));
        else if (*start == '(' && *inside != '(')
            expand_command(expander, start + 1, close);
        else
            text_append(&expander->value, MARK_UNKNOWN);
        return close + 1;
    }
    size_t length = isdigit((unsigned char)*start) ? 1 : strspn(start, NAME_BYTES);
    AUTO_FREE char *name = xstrndup(start, length);
    if (length)
        expand_variable(expander, name, "");
    else
        text_append(&expander->value, MARK_UNKNOWN);
    return start + (length ? length : *start != '\'' && *start != '"');
}

struct expansion expand_word(const struct walk *walk, struct arena *arena,
                             const struct shell_scope *scope, const char *start, const char *end,
                             int depth)
{
    struct expander expander = {walk, arena, scope, end, .depth = depth};
    struct text *value = &expander.value;
    const char *at = start;
    if (*at == '~' && (at + 1 == end || at[1] == '/')) {
        expand_variable(&expander, "HOME", "");
        at++;
    }
    for (char quote = 0; at < end;) {
        if (quote != '\'' && *at == '$') {
            expander.result.splits |= !quote;
            at = expand_dollar(&expander, at);
        } else if (quote != '\'' && *at == '`') {
            const char *close = memchr(at + 1, '`', (size_t)(end - at - 1));
            expand_command(&expander, at + 1, close ? close : end);
            at = close ? close + 1 : end;
        } else if (quote != '\'' && *at == '\\' && at + 1 < end &&
                   (!quote || strchr("$`\"\\", at[1]))) {
            text_append_char(value, at[1]);
            at += 2;
        } else if (*at == quote || (!quote && (*at == '"' || *at == '\''))) {
            quote = (char)(quote ? 0 : *at);
            at++;
        } else {
            expander.result.globs |= !quote && (*at == '*' || *at == '?');
            text_append_char(value, *at++);
        }
    }
    bool too_long = value->length > LONGEST_VALUE;
    const char *text = arena_keep(arena, text_take(value));
    expander.result.value = too_long ? MARK_UNKNOWN : text;
    return expander.result;
}
