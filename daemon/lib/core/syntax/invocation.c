#include "core/syntax/invocation.h"

#include "campaign/files.h"
#include "core/syntax/launcher_line.h"
#include "core/syntax/tokens.h"

#include <fnmatch.h>
#include <sys/param.h>

#define KEYWORDS "! { if then elif else while until do exec"
#define CONTAINERS "apptainer singularity shifter podman docker"

/* Returns what follows the expansion that starts with the $ at `at`. */
static const char *skip_expansion(const char *at, const char *end)
{
    if (at[1] != '(' && at[1] != '{')
        return at + 1 + (strspn(at + 1, NAME_BYTES) ? strspn(at + 1, NAME_BYTES) : 1);
    int depth = 0;
    for (at++; at < end; at++) {
        depth += strchr("({", *at) ? 1 : strchr(")}", *at) ? -1 : 0;
        if (!depth)
            return at + 1;
    }
    return end;
}

/* The variables whose values are known, so far. */
struct shell_reader {
    struct arena *arena;
    struct named_text_list variables;
};

/* Of the expansion from `at` to `end`. */
static const char *value_of(const struct shell_reader *reader, const char *at, const char *end)
{
    bool has_braces = at[1] == '{' && end[-1] == '}';
    AUTO_FREE char *name =
        xstrndup(at + 1 + has_braces, (size_t)(end - at) - 1 - 2 * (size_t)has_braces);
    const char *value = text_named(reader->variables, name);
    return value ? value : "*";
}

static const char *plain_word(const struct shell_reader *reader, const char *at, const char *end)
{
    struct text word = {0};
    for (char quote = 0; at < end;) {
        if (*at == '$' && quote != '\'') {
            const char *after = MIN(skip_expansion(at, end), end);
            text_append(&word, value_of(reader, at, after));
            at = after;
        } else if (quote ? *at == quote : *at == '\'' || *at == '"') {
            quote = (char)(quote ? 0 : *at);
            at++;
        } else {
            at += *at == '\\' && !quote && at + 1 < end;
            text_append_char(&word, *at++);
        }
    }
    return arena_keep(reader->arena, text_take(&word));
}

static void take_redirection(const struct shell_reader *reader, struct invocation *invocation,
                             struct token token)
{
    const char *sign = token.start + (*token.start == '1' || *token.start == '&');
    if (*sign != '>')
        return;
    const char *target = sign + strspn(sign, ">|");
    if (*target == '&' && strchr("0123456789-", target[1]))
        return;
    const char *file = plain_word(reader, skip_blanks(target + (*target == '&')), token.end);
    invocation->output = *file ? file : NULL;
    invocation->appends = sign[1] == '>';
}

static void take_assignment(struct shell_reader *reader, const char *word)
{
    const char *equals = strchr(word, '=');
    const char *name = arena_keep(reader->arena, xstrndup(word, (size_t)(equals - word)));
    set_text(reader->arena, &reader->variables, name, strchr(equals, '`') ? "*" : equals + 1);
}

/* What a pipeline ends in takes the output of each of its commands, but the file of a `tee` is
 * better unless all reaches the standard output. */
static void follow_pipes(struct invocations all)
{
    for (size_t i = all.count; i-- > 1;) {
        struct invocation *writer = &all.items[i - 1];
        const struct invocation *next = &all.items[i];
        if (!writer->is_piped || writer->output)
            continue;
        writer->output = next->output;
        writer->appends = next->appends;
        if (!path_is_named(next->words.items[0], "tee") || !(next->output || next->is_piped))
            continue;
        bool appends = false;
        for (size_t k = 1; k < next->words.count; k++) {
            const char *word = next->words.items[k];
            appends = appends || word_is_among(word, "-a --append");
            if (*word != '-' && !path_is_within(word, "/dev")) {
                writer->output = word;
                writer->appends = appends;
            }
        }
    }
}

struct invocations invocations_read(struct arena *arena, const char *script,
                                    struct named_text_list environment)
{
    struct shell_reader reader = {.arena = arena};
    FOR_EACH (variable, environment)
        *APPEND(arena, &reader.variables) = *variable;
    struct invocations all = {0};
    struct invocation next = {0};
    for (struct token token = token_next(script);; token = token_next(token.end)) {
        if (token.kind == TOKEN_REDIRECTION) {
            take_redirection(&reader, &next, token);
        } else if (token.kind == TOKEN_WORD) {
            const char *word = plain_word(&reader, token.start, token.end);
            if (token_is_assignment(token) &&
                (!next.words.count || string_equals(next.words.items[0], "export")))
                take_assignment(&reader, word);
            else if (next.words.count || !word_is_among(word, KEYWORDS))
                *APPEND(arena, &next.words) = word;
        } else {
            next.is_piped = *token.start == '|' && token.start[1] != '|';
            if (next.words.count == 2 && string_equals(next.words.items[0], "cd"))
                next.directory = arena_keep(
                    arena, next.directory ? path_join(next.directory, next.words.items[1])
                                          : xstrdup(next.words.items[1]));
            else if (next.words.count)
                *APPEND(arena, &all) = next;
            next = (struct invocation){.directory = next.directory};
        }
        if (token.kind == TOKEN_END)
            break;
    }
    follow_pipes(all);
    return all;
}

/* Among the first `count` words. */
static bool has_program(struct texts words, size_t count, const char *program)
{
    AUTO_FREE char *glob = xstrndup(program, strcspn(program, " "));
    const char *argument = skip_blanks(program + strlen(glob));
    bool found = false;
    for (size_t i = 0; i < words.count; i++) {
        if (found && string_equals(words.items[i], argument))
            return true;
        found = found || (i < count && fnmatch(glob, path_basename(words.items[i]), 0) == 0);
    }
    return found && !*argument;
}

bool invocation_mentions(const struct invocation *invocation, const char *program)
{
    return has_program(invocation->words, invocation->words.count, program);
}

bool invocation_starts(const struct invocation *invocation, const char *program)
{
    struct texts words = invocation->words;
    AUTO_LAUNCHER_LINE struct launcher_line line = {0};
    size_t first = launcher_line_read((char *const *)words.items, &line) ? line.program : 0;
    if (first >= words.count)
        return false;
    words = (struct texts){words.items + first, .count = words.count - first};
    bool is_prefixed = path_is_named(words.items[0], PREFIX_NAMES " " CONTAINERS) ||
                       launcher_is_among(words.items[0], LAUNCHER_NAMES);
    return has_program(words, is_prefixed ? words.count : 1, program);
}
