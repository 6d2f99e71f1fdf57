#include "formats/intel/draft.h"

#include "core/definition/document.h"
#include "core/definition/placeholder.h"
#include "core/syntax/shell.h"

#include <string.h>

/* A file that earns more is wrong throughout, and the rest would only bury the first. */
enum { MOST_WARNINGS = 100 };

static json_object *placed(const struct draft *draft, json_object *node)
{
    AUTO_FREE char *place = xformat("%s:%zu", draft->import->file, draft->line);
    return document_placed(node, place);
}

/* The map that `*path` leads into. Leaves the key within it in `*path`. */
static json_object *parent_of(struct draft *draft, const char **path)
{
    if (!*document_place(draft->document))
        placed(draft, draft->document);
    const char *dot = strchr(*path, '.');
    if (!dot)
        return draft->document;
    AUTO_FREE char *name = xstrndup(*path, (size_t)(dot - *path));
    *path = dot + 1;
    json_object *parent = field(draft->document, name);
    return parent ? parent : put(draft->document, name, placed(draft, json_object_new_object()));
}

/* The other tool knew nothing of placeholders, so its braces stay braces. */
static json_object *new_text(const struct draft *draft, const char *path, const char *value)
{
    static const char *const literal[] = {"name", "past_result.source", "profile.args",
                                          "profile.directives"};
    AUTO_FREE char *text = string_index(path, literal, COUNT_OF(literal)) < 0
                               ? placeholder_escape(value)
                               : xstrdup(value);
    return placed(draft, json_object_new_string(text));
}

void draft_set(struct draft *draft, const char *path, const char *value)
{
    if (!value)
        return;
    json_object *text = new_text(draft, path, value);
    json_object *parent = parent_of(draft, &path);
    put(parent, path, text);
}

void draft_add(struct draft *draft, const char *path, const char *value)
{
    json_object *text = new_text(draft, path, value);
    json_object *parent = parent_of(draft, &path);
    if (!field(parent, path))
        put(parent, path, placed(draft, json_object_new_array()));
    list_add(field(parent, path), text);
}

void draft_set_command(struct draft *draft, char *const *words)
{
    AUTO_FREE char *line = shell_join(words);
    AUTO_STRINGS struct strings split = {0};
    if (!strchr(line, '\'') && shell_split(line, &split))
        draft_set(draft, "command", line);
    else
        for (; *words; words++)
            draft_add(draft, "command", *words);
}

void draft_set_profiler(struct draft *draft, const char *tool)
{
    draft_set(draft, "profile.tool", tool);
    draft_set(draft, "profile.fallback", "true");
}

void draft_warn(struct draft *draft, const char *code, const char *format, ...)
{
    json_object *warnings = draft->import->warnings;
    char message[900] = "there is more to warn of, from here on";
    if (list_length(warnings) < MOST_WARNINGS)
        FORMAT_INTO(message, format);
    if (list_length(warnings) <= MOST_WARNINGS)
        warning_add(warnings, code, "%s:%zu: %s", draft->import->file, draft->line, message);
}

void draft_record_refusal(const struct draft *draft, struct error *err, const char *format, ...)
{
    FORMAT_INTO(err->message, format);
    err->kind = ERROR_INVALID;
    error_prefix(err, "%s:%zu", draft->import->file, draft->line);
}

bool words_split(const char *line, struct strings *words)
{
    bool quoted = false;
    for (const char *at = line; *(at += strspn(at, " \t\n"));) {
        struct text word = {0};
        for (; *at && (quoted || !strchr(" \t\n", *at)); at++) {
            if (*at == '"')
                quoted = !quoted;
            else
                text_append_char(&word, *at);
        }
        strings_add_owned(words, text_take(&word));
    }
    return !quoted;
}
