#include "formats/intel/draft.h"

#include "core/definition/placeholder.h"
#include "core/syntax/shell.h"
#include "core/syntax/tokens.h"

#include <string.h>

/* A file that earns more is wrong throughout, and the rest would only bury the first. */
enum { MOST_WARNINGS = 100 };

void draft_write(struct draft *draft, __typeof__(document_set) *write, const char *path,
                 const char *value)
{
    if (!value)
        return;
    AUTO_FREE char *place = xformat("%s:%zu", draft->import->file, draft->line);
    if (!*document_place(draft->document))
        document_placed(draft->document, place);
    /* The other tool knew nothing of placeholders, so its braces stay braces. */
    AUTO_FREE char *escaped = placeholder_escape(value);
    bool literal = word_is_among(path, "name past_result.source profile.args profile.directives");
    write(draft->document, path, place, literal ? value : escaped);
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

bool words_split(struct arena *arena, const char *line, struct split_words *words)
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
        *APPEND(arena, words) = arena_keep(arena, text_take(&word));
    }
    return !quoted;
}
