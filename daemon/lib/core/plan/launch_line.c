#include "core/plan/launch_line.h"

#include "campaign/table.h"
#include "core/definition/placeholder.h"
#include "core/syntax/tokens.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* How sure we are that a command is the launch line. */
enum likeness { UNLIKE, STARTS_PROGRAM, HAS_LAUNCHER, LAUNCHES_PROGRAM, IS_MARKED };

void launch_line_free(struct launch_line *line)
{
    strings_free(&line->words);
    free(line->input);
    launcher_line_free(&line->launcher);
    *line = (struct launch_line){0};
}

static bool stays_in_script(struct token token)
{
    AUTO_FREE char *word = token_text(token);
    return token_is_assignment(token) ||
           string_is_listed(word, strlen(word), "! { do elif else exec if then time");
}

/* Reads one simple command, and returns where the next starts. */
static const char *read_command(const char *at, struct launch_line *line, struct token *document)
{
    *line = (struct launch_line){.marker = -1};
    struct token token = token_next(at);
    for (; token.kind == TOKEN_WORD || token.kind == TOKEN_REDIRECTION;
         token = token_next(token.end)) {
        if (!line->start && stays_in_script(token))
            continue;
        line->start = line->start ? line->start : token.start;
        line->end = token.end;
        if (token.kind == TOKEN_WORD) {
            strings_add_owned(&line->words, token_text(token));
        } else if (string_starts(token.start, "<<")) {
            *document = token;
        } else if (*token.start == '<') {
            free(line->input);
            line->input = token_text(token);
        } else {
            line->redirects_output = true;
        }
    }
    line->redirects_output =
        line->redirects_output || (*token.start == '|' && token.start[1] != '|');
    if (*token.start != '\n' || !document->start)
        return token.end;
    const char *next = token_skip_document(*document, token.end);
    *document = (struct token){0};
    return next;
}

static bool names_program(const char *word, const char *program)
{
    if (!word || !program)
        return false;
    const char *name = strrchr(program, '/') ? strrchr(program, '/') + 1 : program;
    word = strrchr(word, '/') ? strrchr(word, '/') + 1 : word + strspn(word, "\"'");
    return string_starts(word, name) && strchr("\"'", word[strlen(name)]);
}

static enum likeness weigh(struct launch_line *line, const char *program)
{
    const char *only_name_it = "command echo ldd ls printf type which";
    char *const *words = line->words.items;
    if (!words || string_is_listed(words[0], strlen(words[0]), only_name_it))
        return UNLIKE;
    line->has_launcher = launcher_line_read(words, &line->launcher);
    bool named = false;
    for (size_t i = 0; words[i]; i++) {
        if (text_uses(words[i], "command"))
            line->marker = (int)i;
        named = named || names_program(words[i], program);
    }
    if (line->marker >= 0)
        return IS_MARKED;
    if (line->has_launcher && line->launcher.program < line->words.count)
        return named ? LAUNCHES_PROGRAM : HAS_LAUNCHER;
    return names_program(words[0], program) ? STARTS_PROGRAM : UNLIKE;
}

int launch_line_find(const char *script, const char *file, const char *program,
                     struct launch_line *line, struct error *err)
{
    enum likeness best = UNLIKE;
    const char *rival = NULL;
    struct token document = {0};
    for (const char *at = script; *at;) {
        AUTO_LAUNCH_LINE struct launch_line candidate;
        at = read_command(at, &candidate, &document);
        enum likeness likeness = weigh(&candidate, program);
        if (likeness == best && best != UNLIKE && !rival)
            rival = candidate.start;
        if (likeness > best) {
            launch_line_free(line);
            *line = candidate;
            candidate = (struct launch_line){0};
            best = likeness;
            rival = NULL;
        }
    }
    if (best == UNLIKE)
        return error_set(err, ERROR_INVALID,
                         "%s has no launch line for the runs to take the place of; add one such "
                         "as: srun {{command}}",
                         file);
    if (rival)
        return error_set(err, ERROR_INVALID,
                         "%s: lines %d and %d could both be the launch line; write {{command}} in "
                         "just the one to measure, as in: srun {{command}}",
                         file, line_number(script, line->start), line_number(script, rival));
    return 0;
}

static bool is_for_bourne_shell(const char *script)
{
    AUTO_FREE char *first = xstrndup(script, strcspn(script, "\n"));
    return !string_starts(first, "#!") ||
           (strstr(first, "sh") && !strstr(first, "csh") && !strstr(first, "fish"));
}

static void pass_variables(struct text *result, const char *carried)
{
    AUTO_TABLE struct text_set passed = {0};
    for (const char *at = carried; (at = strchr(at, '$'));) {
        const char *start = at + 1 + (at[1] == '{');
        for (at = start; isalpha((unsigned char)*at) || *at == '_' ||
                         (at > start && isdigit((unsigned char)*at));)
            at++;
        AUTO_FREE char *name = xstrndup(start, (size_t)(at - start));
        if (*name && set_add(&passed, name))
            text_printf(result, "%s=\"${%s-}\" ", name, name);
    }
}

char *launch_line_replace(const char *script, const struct launch_line *line, const char *carried)
{
    struct text result = {0};
    text_append_bytes(&result, script, (size_t)(line->start - script));
    for (const char *at = line->start; at < line->end; at++)
        if (*at == '\n')
            text_append(&result, "\\\n");
    if (is_for_bourne_shell(script)) {
        /* Unlike assignments of the shell's own, these also work after `exec`. */
        text_append(&result, "env ");
        pass_variables(&result, carried);
        for (size_t i = 0; i < line->launcher.variables.count; i++)
            text_printf(&result, "%s ", line->launcher.variables.items[i]);
        text_append(&result, "CAMPAIGN_ELAPSED=\"${SECONDS-}\" ");
    }
    text_printf(&result, AGENT_TOKEN "%s", line->end);
    return text_take(&result);
}

char *launch_line_words(const struct launch_line *line, size_t from, size_t to)
{
    struct strings part = {from < to ? line->words.items + from : NULL,
                           .count = from < to ? to - from : 0};
    return strings_join(&part, " ");
}
