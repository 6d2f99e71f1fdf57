#include "core/syntax/directives.h"

#include "campaign/text.h"

#include <stdlib.h>
#include <string.h>

static const struct {
    const char *name;
    char letter;
} known[] = {
    {"account", 'A'},
    {"array", 'a'},
    {"chdir", 'D'},
    {"clusters", 'M'},
    {"comment", 0},
    {"constraint", 'C'},
    {"cpus-per-gpu", 0},
    {"cpus-per-task", 'c'},
    {"error", 'e'},
    {"exclude", 'x'},
    {"exclusive", 0},
    {"gpus", 'G'},
    {"gpus-per-node", 0},
    {"gpus-per-socket", 0},
    {"gpus-per-task", 0},
    {"gres", 0},
    {"hint", 0},
    {"job-name", 'J'},
    {"mem", 0},
    {"mem-per-cpu", 0},
    {"mem-per-gpu", 0},
    {"nodes", 'N'},
    {"ntasks", 'n'},
    {"ntasks-per-gpu", 0},
    {"ntasks-per-node", 0},
    {"open-mode", 0},
    {"output", 'o'},
    {"oversubscribe", 's'},
    {"partition", 'p'},
    {"qos", 'q'},
    {"reservation", 0},
    {"tasks-per-node", 0},
    {"test-only", 0},
    {"threads-per-core", 0},
    {"time", 't'},
    {"wait", 'W'},
    {"wrap", 0},
};

/* sbatch takes any unique abbreviation. A name comes before those that it begins. */
static char *long_name(const char *typed, size_t length)
{
    for (size_t i = 0; length && i < COUNT_OF(known); i++)
        if (strncmp(known[i].name, typed, length) == 0)
            return xstrdup(known[i].name);
    return xstrndup(typed, length);
}

static char *name_of_letter(char letter)
{
    for (size_t i = 0; i < COUNT_OF(known); i++)
        if (known[i].letter == letter)
            return xstrdup(known[i].name);
    return xstrndup(&letter, 1);
}

static void add_word(struct directives *directives, const char *word, size_t start, size_t end)
{
    bool is_option = word[0] == '-' && word[1];
    struct directive *last = directives->count ? &directives->items[directives->count - 1] : NULL;
    if (!is_option && last && !last->value && !string_equals(word, "hetjob")) {
        last->value = xstrdup(word);
        last->end = end;
        return;
    }
    struct directive added = {.start = start, .end = end};
    if (!is_option) {
        added.name = xstrdup(word);
    } else if (word[1] == '-') {
        size_t length = strcspn(word + 2, "= \t");
        const char *rest = word + 2 + length;
        added.name = long_name(word + 2, length);
        if (*rest == '=' || rest[strspn(rest, " \t")])
            added.value = xstrdup(rest + (*rest == '=' ? 1 : strspn(rest, " \t")));
    } else {
        const char *rest = word + 2 + strspn(word + 2, " \t");
        added.name = name_of_letter(word[1]);
        added.value = *rest ? xstrdup(rest) : NULL;
    }
    directives->items = xgrow(directives->items, directives->count, sizeof added);
    directives->items[directives->count++] = added;
}

/* Quotes and backslashes are as in a shell, but a bare # starts a comment even within a word. */
static const char *read_word(const char *at, const char *end, struct text *word)
{
    for (int quote = 0; at < end && (quote || !strchr(" \t\r#", *at)); at++) {
        if (*at == '\\' && at + 1 < end)
            text_append_char(word, *++at);
        else if (quote ? *at == quote : *at == '"' || *at == '\'')
            quote = quote ? 0 : (unsigned char)*at;
        else
            text_append_char(word, *at);
    }
    return at;
}

static void read_line(struct directives *directives, const char *script, const char *at,
                      const char *end)
{
    while ((at += strspn(at, " \t\r")) < end && *at != '#') {
        AUTO_TEXT struct text word = {0};
        const char *start = at;
        at = read_word(at, end, &word);
        add_word(directives, text_string(&word), (size_t)(start - script), (size_t)(at - script));
    }
}

struct directives directives_from_script(const char *script)
{
    static const char mark[] = "#SBATCH";
    struct directives directives = {0};
    for (const char *line = script; line && *line;) {
        const char *end = strchrnul(line, '\n');
        const char *first = line + strspn(line, " \t\r");
        if (first < end && *first != '#')
            break;
        if (string_starts(line, mark))
            read_line(&directives, script, line + strlen(mark), end);
        line = end + (*end == '\n');
        directives.header_length = (size_t)(line - script);
    }
    return directives;
}

struct directives directives_from_words(json_object *list)
{
    struct directives directives = {0};
    for (size_t i = 0; i < list_length(list); i++)
        if (list_text(list, i))
            add_word(&directives, list_text(list, i), 0, 0);
    return directives;
}

void directives_free(struct directives *directives)
{
    for (size_t i = 0; i < directives->count; i++) {
        free(directives->items[i].name);
        free(directives->items[i].value);
    }
    free(directives->items);
}

const struct directive *directives_find(const struct directives *directives, const char *name)
{
    for (size_t i = directives->count; i > 0; i--)
        if (string_equals(directives->items[i - 1].name, name))
            return &directives->items[i - 1];
    return NULL;
}

const char *directives_value(const struct directives *directives, const char *name)
{
    const struct directive *found = directives_find(directives, name);
    return found ? found->value : NULL;
}

int directives_refuse(const struct directives *directives, struct error *err)
{
    static const char *const refusals[][2] = {
        {"--array", "parameters and repetitions take its place"},
        {"--clusters", "start campaignd on a login node of that cluster"},
        {"--test-only", "`campaignctl submit --dry-run` takes its place"},
        {"--wait", "`campaignctl submit --wait` takes its place"},
        {"--wrap", "command takes its place"},
        {"hetjob", "a campaign's job has one shape"},
    };
    for (size_t i = 0; i < COUNT_OF(refusals); i++)
        if (directives_find(directives, refusals[i][0] + strspn(refusals[i][0], "-")))
            return error_set(err, ERROR_INVALID, "remove %s: %s", refusals[i][0], refusals[i][1]);
    return 0;
}
