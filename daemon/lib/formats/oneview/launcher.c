/* launcher.c - mpi_command and pinning_command. A plain mpirun or srun is written again in the
 * dialect of the MPI at hand; anything else stays the text that it was. */
#include "formats/oneview/counts.h"

#include "core/definition/document.h"
#include "core/definition/sizes.h"
#include "core/syntax/shell.h"
#include "core/syntax/tokens.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* Returns whether the text needs no shell. */
static bool split(const char *text, struct strings *words)
{
    if (shell_split(text, words))
        return true;
    strings_free(words);
    for (struct token token = token_next(text); token.kind != TOKEN_END;
         token = token_next(token.end))
        strings_add_owned(words, token_text(token));
    return false;
}

static const char *size_in(const struct launcher_line *line, enum size which)
{
    return which == SIZE_NODES   ? line->nodes
           : which == SIZE_RANKS ? line->ranks
                                 : line->ranks_per_node;
}

/* The text with a placeholder for a literal count, or NULL. Each place where the number stands is
 * tried, as only the reader of launchers knows which one is that size. */
static char *with_placeholder(const char *text, const char *number, enum size which)
{
    enum { MOST_TRIES = 16 };
    AUTO_FREE char *placeholder = xformat("{{%s}}", size_names[which]);
    const char *at = text;
    for (int tries = 0; tries < MOST_TRIES && (at = strstr(at, number)); tries++, at++) {
        char *changed =
            xformat("%.*s%s%s", (int)(at - text), text, placeholder, at + strlen(number));
        AUTO_STRINGS struct strings words = {0};
        AUTO_LAUNCHER_LINE struct launcher_line line = {0};
        split(changed, &words);
        if (launcher_line_read(words.items, &line) &&
            string_equals(size_in(&line, which), placeholder))
            return changed;
        free(changed);
    }
    return NULL;
}

static json_object *text_launcher(struct run *run, json_object *origin, const char *prefix,
                                  const struct launcher_line *line)
{
    AUTO_FREE char *text = batch_launcher(run);
    for (enum size which = 0; which < SIZE_THREADS; which++) {
        const char *number = size_in(line, which);
        bool is_parameter =
            number && string_equals(number, field_text(field(run->document, "parameters"),
                                                       size_names[which]));
        char *changed = is_parameter ? with_placeholder(text, number, which) : NULL;
        if (changed) {
            free(text);
            text = changed;
        }
    }
    AUTO_FREE char *whole = xformat("%s%s%s", prefix, *prefix ? " " : "", text);
    return placed_like(origin, whole);
}

static bool oversubscribes(const char *option)
{
    static const char *const options[] = {"--oversubscribe", "-oversubscribe", "--overcommit",
                                          "-O"};
    return string_index(option, options, COUNT_OF(options)) >= 0;
}

static json_object *known_launcher(json_object *origin, const char *prefix,
                                   const struct launcher_line *line)
{
    AUTO_JSON json_object *record =
        document_placed(json_object_new_object(), document_place(origin));
    const char *const texts[][2] = {{"kind", line->kind ? line->kind : "none"},
                                    {"map_by", line->map_by},
                                    {"bind_to", line->bind_to},
                                    {"prefix", prefix}};
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        if (texts[i][1] && *texts[i][1])
            put(record, texts[i][0], placed_like(origin, texts[i][1]));
    for (size_t i = 0; i < line->args.count; i++)
        if (!oversubscribes(line->args.items[i]))
            list_add(list_within(record, "args", origin), placed_like(origin, line->args.items[i]));
    return json_object_get(json_object_object_length(record) > 1 ? record : field(record, "kind"));
}

/* The thread count has to be known even if the launcher stays text, so it is taken first. */
static void take_variables(struct run *run, json_object *origin, const struct launcher_line *line,
                           bool threads)
{
    for (size_t i = 0; i < line->variables.count; i++) {
        const char *entry = line->variables.items[i];
        AUTO_FREE char *name = xstrndup(entry, strcspn(entry, "="));
        const char *value = entry + strlen(name) + 1;
        bool is_threads = string_equals(name, "OMP_NUM_THREADS") && isdigit((unsigned char)*value);
        if (is_threads == threads)
            put(map_within(run->document, "environment", origin), name, placed_like(origin, value));
    }
}

static void translate_command(struct run *run, const struct launcher_line *line)
{
    json_object *origin = field(run->settings, "run_command");
    AUTO_FREE char *command = run_text(run, origin, document_text(origin), true);
    put(run->document, "command", placed_like(origin, command));
    bool compound = false;
    for (struct token token = token_next(command); token.kind != TOKEN_END;
         token = token_next(token.end))
        compound = compound || (token.kind != TOKEN_WORD && *token.start != '<');
    if (compound && line->kind)
        translation_warn(
            run->translation, origin, "compound-command", "",
            "each rank runs the whole of run_command, with its > | or ; where ONE View "
            "applied them to the launcher; output is kept without them, see "
            "campaignctl logs");
}

void launcher_translate(struct run *run)
{
    json_object *origin = field(run->settings, "mpi_command");
    origin = origin ? origin : run->settings;
    AUTO_FREE char *literal = batch_launcher(run);
    AUTO_STRINGS struct strings words = {0};
    AUTO_LAUNCHER_LINE struct launcher_line line = {0};
    bool plain = split(literal, &words);
    launcher_line_read(words.items, &line);
    take_variables(run, origin, &line, true);
    bool complete = counts_translate(run, words.count ? &line : NULL);

    /* A path picks one MPI of several. A hostfile of ours is not relative to the run, and cannot
     * go with a job script. */
    plain =
        plain && complete && line.kind && !line.before.count && line.program == words.count &&
        (string_equals(words.items[0], line.kind) || string_equals(words.items[0], "mpiexec")) &&
        !(line.hostfile && (run->script || field(run->document, "directory")));
    AUTO_FREE char *prefix = run_text(
        run, origin, setting_text(run->translation, run->settings, "pinning_command"), true);
    put(run->document, "launcher",
        plain || !words.count ? known_launcher(origin, prefix, &line)
                              : text_launcher(run, origin, prefix, &line));
    if (plain)
        take_variables(run, origin, &line, false);
    if (plain && line.hostfile)
        put(run->document, "hostfile", placed_like(origin, line.hostfile));
    for (size_t i = 0; i < line.args.count; i++)
        if (oversubscribes(line.args.items[i]))
            put(run->document, "oversubscribe", placed_like(origin, "true"));
    translate_command(run, &line);
}
