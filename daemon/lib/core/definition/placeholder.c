#include "core/definition/placeholder.h"

#include "campaign/text.h"
#include "core/syntax/shell.h"

#include <ctype.h>
#include <string.h>

/* Far more than a command line can hold. */
enum { LONGEST_RESULT_MIB = 4 };

struct placeholder {
    const char *start, *end;
    const char *name; /* NULL for the escape */
    size_t name_length;
    const char *modifier; /* NULL without a colon */
    size_t modifier_length;
};

static size_t name_length(const char *at)
{
    size_t length = 0;
    while (isalpha((unsigned char)at[length]) || at[length] == '_' ||
           (length && (isdigit((unsigned char)at[length]) || at[length] == '-')))
        length++;
    return length;
}

static bool find_next(const char *text, struct placeholder *found)
{
    for (const char *start = text; (start = strstr(start, "{{")); start++) {
        if (string_starts(start, "{{{{")) {
            *found = (struct placeholder){.start = start, .end = start + 4};
            return true;
        }
        *found = (struct placeholder){.start = start, .name = start + 2 + strspn(start + 2, " ")};
        found->name_length = name_length(found->name);
        const char *at = found->name + found->name_length;
        if (*at == ':') {
            found->modifier = at + 1;
            found->modifier_length = name_length(found->modifier);
            at = found->modifier + found->modifier_length;
        }
        at += strspn(at, " ");
        if (found->name_length && string_starts(at, "}}")) {
            found->end = at + 2;
            return true;
        }
    }
    return false;
}

static int refuse_unknown(const struct placeholders *placeholders, const char *name,
                          struct error *err)
{
    if (string_equals(name, "repetition") || string_equals(name, "run_dir"))
        return error_set(err, ERROR_INVALID,
                         "{{%s}} changes from run to run, so it has no value here", name);
    if (string_equals(name, "build_dir"))
        return error_set(err, ERROR_INVALID,
                         "{{build_dir}} has a value only beside a build key, and not in sizes or "
                         "in the choice of nodes");
    AUTO_STRINGS struct strings known = {0};
    FOR_EACH (value, placeholders->values)
        strings_add(&known, value->name);
    strings_add(&known, "repetition");
    strings_add(&known, "run_dir");
    const char *nearest = strings_nearest(&known, name);
    if (nearest)
        return error_set(err, ERROR_INVALID, "unknown placeholder {{%s}}; did you mean {{%s}}?",
                         name, nearest);
    AUTO_FREE char *names = strings_join(&known, ", ");
    return error_set(err, ERROR_INVALID,
                     "unknown placeholder {{%s}}; add it under parameters, or use one of: %s", name,
                     names);
}

static void append_as_pattern(struct text *result, const char *value)
{
    for (; *value; value++) {
        if (ispunct((unsigned char)*value) || *value == ' ')
            text_append_char(result, '\\');
        text_append_char(result, *value);
    }
}

static int insert(struct text *result, const struct placeholder *found, enum text_kind kind,
                  const struct placeholders *placeholders, struct error *err)
{
    AUTO_FREE char *name = xstrndup(found->name, found->name_length);
    if (found->modifier && (found->modifier_length != 3 || !string_starts(found->modifier, "raw")))
        return error_set(err, ERROR_INVALID, "%.*s is not understood; use {{%s}} or {{%s:raw}}",
                         (int)(found->end - found->start), found->start, name, name);
    const char *value = string_equals(name, "repetition") ? placeholders->repetition
                        : string_equals(name, "run_dir")  ? placeholders->run_dir
                                                          : text_named(placeholders->values, name);
    if (!value)
        return refuse_unknown(placeholders, name, err);
    if (found->modifier || kind == TEXT_PLAIN)
        text_append(result, value);
    else if (kind == TEXT_SHELL)
        shell_insert(result, value);
    else
        append_as_pattern(result, value);
    if (result->length > (size_t)LONGEST_RESULT_MIB << 20)
        return error_set(err, ERROR_INVALID,
                         "with {{%s}} filled in, it is longer than the limit of %d MiB", name,
                         LONGEST_RESULT_MIB);
    return 0;
}

char *placeholder_expand_file(const char *text, const char *file, enum text_kind kind,
                              const struct placeholders *placeholders, struct error *err)
{
    AUTO_TEXT struct text result = {0};
    const char *rest = text;
    for (struct placeholder found; find_next(rest, &found); rest = found.end) {
        text_append_bytes(&result, rest, (size_t)(found.start - rest));
        if (!found.name) {
            text_append(&result, "{{");
        } else if (insert(&result, &found, kind, placeholders, err) < 0) {
            if (file)
                error_prefix(err, "%s:%d", file, line_number(text, found.start));
            return NULL;
        }
    }
    text_append(&result, rest);
    return text_take(&result);
}

bool text_uses(const char *text, const char *name)
{
    for (struct placeholder found; text && find_next(text, &found); text = found.end)
        if (found.name && found.name_length == strlen(name) && string_starts(found.name, name))
            return true;
    return false;
}

/* Written out, a spec has two braces in a row only within its texts. */
bool spec_uses(const struct spec *spec, const char *name)
{
    AUTO_FREE char *texts = record_dump(spec, spec);
    return text_uses(texts, name);
}

char *placeholder_escape(const char *text)
{
    struct text escaped = {0};
    for (const char *braces; (braces = strstr(text, "{{")); text = braces + 2) {
        text_append_bytes(&escaped, text, (size_t)(braces - text));
        text_append(&escaped, "{{{{");
    }
    text_append(&escaped, text);
    return text_take(&escaped);
}
