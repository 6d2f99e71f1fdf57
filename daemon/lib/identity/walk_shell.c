/* walk_shell.c - follow shell text from command to command, with its directory and variables.
 * Every branch counts as taken. What a branch sets is a guess from then on, and a guess is never
 * replaced. */
#include "core/syntax/shell.h"
#include "identity/walk.h"
#include "launch/functions.h"

#include <glob.h>
#include <stdlib.h>
#include <string.h>

enum { DEEPEST_SUBSHELL = 16, MOST_MATCHES = 1000 };
/* Of one walk. Text that runs itself again would have no end. */
enum { MOST_WORDS = 100000 };

struct edit {
    const char *start, *end;
    const char *value;
};
LIST_OF(edit_list, struct edit);

struct shell {
    struct walk *walk;
    bool editable;
    struct edit_list edits; /* in the arena of what is found */
    int branches;           /* the loops, conditions and functions around this place */
    int subshells;
    bool after_test; /* this command runs only if the last one says so */
};

struct simple_command {
    struct word_list words;
    struct arena arena;
};

static const char *walk_list_of_commands(struct shell *shell, struct shell_scope *scope,
                                         const char *at, char closer);

/* ---- Words ---- */

static void add_word(struct shell *shell, struct simple_command *command, struct token token,
                     const char *marked, bool editable)
{
    bool exact = !strpbrk(marked, MARK_UNKNOWN MARK_DOUBT);
    *APPEND(&command->arena, &command->words) =
        (struct word){.token = token,
                      .value = without_doubt(shell->walk, marked),
                      .exact = exact,
                      .editable = exact && editable,
                      .extensible = editable && token_is_assignment(token)};
}

static void add_matches(struct shell *shell, struct simple_command *command,
                        const struct shell_scope *scope, struct token token, const char *pattern)
{
    AUTO_FREE char *whole = path_join(scope->directory, pattern);
    glob_t matches = {0};
    /* Wildcards in several parts could search a whole file system. */
    if (!strchr(pattern + strcspn(pattern, "*?["), '/') && glob(whole, 0, NULL, &matches) == 0 &&
        matches.gl_pathc <= MOST_MATCHES)
        for (size_t i = 0; i < matches.gl_pathc; i++)
            if (!walk_is_result(shell->walk, matches.gl_pathv[i], whole))
                add_word(shell, command, token, matches.gl_pathv[i], false);
    globfree(&matches);
}

static void take_word(struct shell *shell, const struct shell_scope *scope, struct token token,
                      struct simple_command *command)
{
    struct expansion expansion =
        expand_word(shell->walk, &command->arena, scope, token.start, token.end, 0);
    for (size_t i = 0; i < expansion.commands.count && shell->subshells < DEEPEST_SUBSHELL; i++) {
        /* Backticks quote in a way of their own, so their text is only read. */
        const char *start = expansion.commands.items[i];
        AUTO_SCOPE struct shell_scope inner = scope_within(scope);
        AUTO_FREE char *text = start[-1] == '`' ? xstrndup(start, strcspn(start, "`")) : NULL;
        if (text)
            walk_shell(shell->walk, &inner, text, false);
        else
            walk_list_of_commands(shell, &inner, start, ')');
    }
    const char *value = expansion.value;
    bool assigns = token_is_assignment(token);
    if (expansion.globs && !assigns && command->words.count && value[strspn(value, "*?./")]) {
        add_matches(shell, command, scope, token, value);
    } else if (expansion.splits && !assigns && strpbrk(value, " \t\n")) {
        bool doubtful = strchr(value, *MARK_DOUBT) != NULL;
        FOR_EACH_PART (field, value, " \t\n") {
            AUTO_FREE char *marked = xformat("%s%s", doubtful ? MARK_DOUBT : "", field);
            if (*field)
                add_word(shell, command, token, marked, false);
        }
    } else if (*value || !expansion.splits) {
        add_word(shell, command, token, value, shell->editable);
    }
}

static void finish(struct shell *shell, struct simple_command *command)
{
    FOR_EACH (word, command->words) {
        /* The name of an assignment must stay outside the quotes. */
        size_t name = token_is_assignment(word->token) ? strcspn(word->value, "=") + 1 : 0;
        const char *start = word->token.start + name;
        if (word->replacement || word->insertion)
            *APPEND(&shell->walk->found->arena, &shell->edits) =
                word->replacement ? (struct edit){start, word->token.end, word->replacement + name}
                                  : (struct edit){start, start, word->insertion};
    }
    arena_free(&command->arena);
    *command = (struct simple_command){0};
}

static void take_redirection(struct shell *shell, const struct shell_scope *scope,
                             struct token token)
{
    const char *sign = token.start + strspn(token.start, "&0123456789");
    size_t length = strspn(sign, "<>|");
    const char *target = sign + length + strspn(sign + length, " \t");
    if (*target == '&' || target >= token.end || string_starts(sign, "<<"))
        return;
    struct simple_command command = {0};
    take_word(shell, scope, (struct token){TOKEN_WORD, target, token.end}, &command);
    if (command.words.count && memchr(sign, '>', length))
        walk_output(shell->walk, scope, command.words.items[0].value);
    else if (command.words.count)
        walk_argument(shell->walk, scope, &command.words.items[0], 0, true);
    finish(shell, &command);
}

/* ---- Commands ---- */

static bool is_conditional(const struct shell *shell)
{
    return shell->branches || shell->after_test;
}

/* The last directory is kept, which serves a single popd too. */
static void change_directory(const struct shell *shell, struct shell_scope *scope,
                             struct word *target)
{
    struct walk *walk = shell->walk;
    bool returns = !target || string_equals(target->value, "-");
    const char *name =
        returns ? walk_keep(walk, xstrdup(map_get(scope->variables, "OLDPWD"))) : target->value;
    bool known = name && !strchr(name, *MARK_UNKNOWN);
    map_set(&scope->variables, "OLDPWD", returns || scope->lost ? MARK_UNKNOWN : scope->directory);
    if (known && !returns)
        walk_argument(walk, scope, target, 0, false);
    scope->lost = !known || (!returns && !target->exact) || is_conditional(shell) ||
                  (scope->lost && *name != '/');
    if (!known)
        return;
    struct sighting place = walk_sight(walk, scope->directory, name);
    /* A copy that enters its own directory should still write where the original would. */
    bool leaves_mirror = walk->detour && !walk->detour->moves && !returns && target->editable &&
                         !place.staged && !string_equals(place.seen, place.path) &&
                         place.file->kind == FILE_DIRECTORY;
    if (leaves_mirror)
        target->replacement = place.path;
    scope->directory =
        leaves_mirror ? place.path : walk_keep(walk, path_tidy(scope->directory, name));
}

static void assign(struct shell *shell, struct shell_scope *scope, struct word *words, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (!strchr(words[i].value, '=') || *words[i].value == '-')
            continue;
        /* A variable of the shell alone is followed where it is used. */
        size_t name = strcspn(words[i].value, "=");
        AUTO_FREE char *variable = xstrndup(words[i].value, name);
        AUTO_FREE char *value =
            xformat("%s%s", words[i].exact ? "" : MARK_DOUBT, words[i].value + name + 1);
        if (string_equals(words[0].value, "export") || is_search_variable(variable)) {
            walk_assignment(shell->walk, scope, &words[i]);
        } else {
            if (is_conditional(shell) || !words[i].exact)
                walk_argument(shell->walk, scope, &(struct word){.value = words[i].value}, name + 1,
                              false);
            map_set(&scope->variables, variable, value);
        }
        if (is_conditional(shell))
            map_set(&scope->variables, variable,
                    walk_format(shell->walk, MARK_DOUBT "%s", map_get(scope->variables, variable)));
    }
}

/* Returns the position of the command's name, past the keywords before it. */
static size_t skip_keywords(struct shell *shell, const struct simple_command *command)
{
    size_t at = 0;
    for (; at < command->words.count; at++) {
        const char *word = command->words.items[at].value;
        shell->branches += word_is_among(word, "if while until for case select {");
        shell->branches -= shell->branches && word_is_among(word, "fi done esac }");
        if (string_equals(word, "function"))
            at++;
        else if (!word_is_among(word,
                                " if while until { } fi done esac then else elif do ! time exec "
                                "command builtin -p "))
            break;
    }
    return at;
}

static void run_command(struct shell *shell, struct shell_scope *scope,
                        const struct simple_command *command)
{
    size_t first = skip_keywords(shell, command);
    if (first >= command->words.count)
        return;
    struct word *words = command->words.items + first;
    size_t count = command->words.count - first;
    const char *name = words[0].value;
    if (word_is_among(name, "cd pushd popd")) {
        change_directory(shell, scope, count > 1 || *name != 'p' ? &words[count - 1] : NULL);
    } else if (word_is_among(name, "export local declare readonly") ||
               (count == 1 && token_is_assignment(words->token))) {
        assign(shell, scope, words, count);
    } else if (word_is_among(name, "for read")) {
        for (size_t i = 1; i < count; i++)
            if (*name == 'r' || i == 1)
                map_set(&scope->variables, words[i].value, MARK_UNKNOWN);
            else
                walk_argument(shell->walk, scope, &(struct word){.value = words[i].value}, 0,
                              false);
    } else if (!word_is_among(name, "case select set shift")) {
        walk_command(shell->walk, scope, words, count);
    }
}

/* Returns what follows the separator. */
static const char *end_command(struct shell *shell, struct shell_scope *scope,
                               struct token separator, struct simple_command *command)
{
    bool tests = command->words.count && word_is_among(command->words.items[0].value, "[ [[ test");
    bool doubled = separator.kind == TOKEN_SEPARATOR && strchr("&|", *separator.start) &&
                   *separator.end == *separator.start;
    run_command(shell, scope, command);
    finish(shell, command);
    shell->after_test = doubled && (tests || shell->after_test || *separator.start == '|');
    return separator.end + doubled;
}

static const char *walk_list_of_commands(struct shell *shell, struct shell_scope *scope,
                                         const char *at, char closer)
{
    struct simple_command command = {0};
    struct token document = {TOKEN_END, NULL, NULL};
    int branches = shell->branches;
    shell->subshells++;
    for (bool ended = false; !ended;) {
        struct token token = token_next(shell->walk->words++ < MOST_WORDS ? at : at + strlen(at));
        at = token.end;
        if (token.kind == TOKEN_WORD) {
            take_word(shell, scope, token, &command);
        } else if (token.kind == TOKEN_REDIRECTION) {
            document = string_starts(token.start, "<<") ? token : document;
            take_redirection(shell, scope, token);
        } else if (*token.start == ')' && (!closer || shell->branches > branches)) {
            /* The pattern of a case, perhaps on the line that opens it. */
            skip_keywords(shell, &command);
            finish(shell, &command);
        } else {
            at = end_command(shell, scope, token, &command);
            ended = token.kind == TOKEN_END || *token.start == closer;
        }
        if (token.kind == TOKEN_SEPARATOR && *token.start == '\n' && document.start) {
            at = token_skip_document(document, at);
            document.start = NULL;
        } else if (token.kind == TOKEN_SEPARATOR && *token.start == '(' &&
                   shell->subshells < DEEPEST_SUBSHELL) {
            AUTO_SCOPE struct shell_scope inner = scope_within(scope);
            at = walk_list_of_commands(shell, &inner, at, ')');
        }
    }
    shell->subshells--;
    return at;
}

static int by_start(const void *a, const void *b)
{
    const char *first = ((const struct edit *)a)->start;
    const char *second = ((const struct edit *)b)->start;
    return (first > second) - (first < second);
}

const char *walk_shell(struct walk *walk, struct shell_scope *scope, const char *text,
                       bool editable)
{
    struct shell shell = {.walk = walk, .editable = editable};
    if (walk->nesting >= DEEPEST_SUBSHELL)
        return NULL;
    if (TABLE_COUNT(walk->deferred))
        text = walk_keep(walk, functions_strip(text, &walk->deferred));
    walk->nesting++;
    walk_list_of_commands(&shell, scope, text, '\0');
    walk->nesting--;
    if (!shell.edits.count)
        return NULL;
    qsort(shell.edits.items, shell.edits.count, sizeof *shell.edits.items, by_start);
    struct text edited = {0};
    FOR_EACH (edit, shell.edits) {
        if (edit->start < text)
            continue;
        text_append_bytes(&edited, text, (size_t)(edit->start - text));
        shell_quote(&edited, edit->value);
        text = edit->end;
    }
    text_append(&edited, text);
    return walk_keep(walk, text_take(&edited));
}
