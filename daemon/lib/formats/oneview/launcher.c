/* launcher.c - a run's sizes, mpi_command and pinning_command. A plain mpirun or srun is written
 * again in the dialect of the MPI at hand; anything else stays the text that it was. */
#include "formats/oneview/translation.h"

#include "campaign/units.h"
#include "core/definition/document.h"
#include "core/definition/sizes.h"
#include "core/syntax/launcher_line.h"
#include "core/syntax/shell.h"
#include "core/syntax/tokens.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* ---- Sizes ----
 * What the launcher says is what ran; the keys only fill its tags, and stand in for the allocation
 * that a bare srun relied on. */

/* In the order of enum size. */
static const char *const count_keys[SIZE_THREADS] = {"number_nodes", "number_processes",
                                                     "number_processes_per_node"};

static int key_count(struct oneview_run *run, enum size which)
{
    return setting_count(run->translation, run->settings, count_keys[which], 1, 1);
}

static void tag(struct oneview_run *run, enum size which, const char *text)
{
    put_text(run->tags, count_keys[which], text);
    if (which == SIZE_RANKS_PER_NODE)
        put_text(run->tags, "number_tasks_nodes", text);
}

void counts_tag(struct oneview_run *run)
{
    for (enum size which = 0; which < SIZE_THREADS; which++)
        tag(run, which, format_number(key_count(run, which)).text);
}

/* 0 for what is not a plain count, such as a shell's variable. */
static int plain_count(const char *text)
{
    int64_t count = 0;
    return parse_integer(text, &count) && count > 0 && count <= LARGEST_SIZE ? (int)count : 0;
}

static json_object *origin_of(const struct oneview_run *run, const char *key)
{
    json_object *node = field(run->settings, key);
    return node ? node : run->settings;
}

static void put_size(struct oneview_run *run, enum size which, json_object *origin, int count)
{
    put(map_within(run->document, "parameters", origin), size_names[which],
        placed_like(origin, count ? format_number(count).text : "auto"));
}

/* A key that is 1 may just be the default, unless the job script asks for it. */
static int meant_by_key(struct oneview_run *run, enum size which)
{
    AUTO_FREE char *name = xformat("<%s>", count_keys[which]);
    int count = key_count(run, which);
    return count > 1 || strstr(document_text(run->script), name) ? count : 0;
}

static void drop_size(struct oneview_run *run, int *sizes, enum size which)
{
    translation_warn(run->translation, origin_of(run, count_keys[which]), "count-mismatch",
                     size_names[which], "%s = %d does not fit %d ranks, so it is left out",
                     count_keys[which], sizes[which], sizes[SIZE_RANKS]);
    sizes[which] = 0;
}

static void reconcile(struct oneview_run *run, const int *said, int *sizes)
{
    int64_t product = (int64_t)sizes[SIZE_NODES] * sizes[SIZE_RANKS_PER_NODE];
    if (!said[SIZE_RANKS] && said[SIZE_NODES] && said[SIZE_RANKS_PER_NODE] &&
        product <= LARGEST_SIZE)
        sizes[SIZE_RANKS] = sizes[SIZE_RANKS] ? (int)product : 0;
    if (!sizes[SIZE_RANKS])
        return;
    /* Keys that were written for another number of ranks say nothing about these. */
    bool stale = key_count(run, SIZE_RANKS) > 1 && key_count(run, SIZE_RANKS) != sizes[SIZE_RANKS];
    if (stale && sizes[SIZE_RANKS_PER_NODE] && !said[SIZE_RANKS_PER_NODE] && !sizes[SIZE_NODES])
        drop_size(run, sizes, SIZE_RANKS_PER_NODE);
    else if (sizes[SIZE_NODES] > sizes[SIZE_RANKS])
        drop_size(run, sizes, SIZE_NODES);
    else if (product && product != sizes[SIZE_RANKS])
        drop_size(run, sizes,
                  said[SIZE_RANKS_PER_NODE] && !said[SIZE_NODES] ? SIZE_NODES
                                                                 : SIZE_RANKS_PER_NODE);
}

static bool translate_ranks(struct oneview_run *run, const struct launcher_line *line)
{
    const char *const words[SIZE_THREADS] = {line->nodes, line->ranks, line->ranks_per_node};
    int said[SIZE_THREADS];
    int sizes[SIZE_THREADS];
    for (enum size which = 0; which < SIZE_THREADS; which++) {
        said[which] = plain_count(words[which]);
        sizes[which] = said[which] ? said[which] : meant_by_key(run, which);
    }
    reconcile(run, said, sizes);
    if (line->kind && !sizes[SIZE_NODES] && !sizes[SIZE_RANKS] && !sizes[SIZE_RANKS_PER_NODE] &&
        !run->script) {
        translation_warn(run->translation, origin_of(run, "mpi_command"), "no-ranks", "",
                         "neither the launcher nor the keys give a number of ranks, so it is 1; "
                         "change it with --set ranks=N");
        sizes[SIZE_RANKS] = 1;
    }
    bool complete = true;
    for (enum size which = 0; which < SIZE_THREADS; which++) {
        json_object *key = field(run->settings, count_keys[which]);
        int count = key_count(run, which);
        complete = complete && (!words[which] || (said[which] && sizes[which]));
        if (!sizes[which])
            continue;
        AUTO_FREE char *placeholder = xformat("{{%s}}", size_names[which]);
        if (sizes[which] == count)
            tag(run, which, placeholder);
        else if (key)
            translation_warn(run->translation, key, "count-mismatch", count_keys[which],
                             "%s is %d, but the launcher says %d, and that is what runs",
                             count_keys[which], count, sizes[which]);
        /* The third size follows, and would only stand in the way of --set. */
        if (which != SIZE_RANKS_PER_NODE || !sizes[SIZE_NODES] || !sizes[SIZE_RANKS])
            put_size(run, which, key && sizes[which] == count ? key : origin_of(run, "mpi_command"),
                     sizes[which]);
    }
    return complete;
}

static void warn_of_idle_counts(struct oneview_run *run)
{
    for (enum size which = 0; which < SIZE_THREADS; which++)
        if (key_count(run, which) > 1)
            translation_warn(run->translation, field(run->settings, count_keys[which]),
                             "no-launcher", count_keys[which],
                             "%s is %d, but without mpi_command one process runs, as in ONE View",
                             count_keys[which], key_count(run, which));
}

static bool script_gives_threads(const struct oneview_run *run)
{
    AUTO_FREE char *job = xformat("%s %s", document_text(run->script),
                                  json_dump(field(field(run->document, "slurm"), "options")));
    return strstr(job, "OMP_NUM_THREADS") || strstr(job, "--cpus-per-task") ||
           strstr(job, "#SBATCH -c") || strstr(job, "\"-c");
}

/* The variable leaves `environment`, as `threads` sets it again. Returns 0 for no plain count. */
static int translate_threads(struct oneview_run *run, const struct launcher_line *line)
{
    static const char *const keys[] = {"number_threads_per_process", "omp_num_threads"};
    struct translation *translation = run->translation;
    json_object *environment = field(run->document, "environment");
    AUTO_JSON json_object *variable = json_object_get(field(environment, "OMP_NUM_THREADS"));
    json_object *origin = variable;
    int threads = plain_count(document_text(variable));
    if (!threads && (variable || field(run->variables, "OMP_NUM_THREADS")))
        return 0;
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        int count = setting_count(translation, run->settings, keys[i], 1, 0);
        json_object *key = field(run->settings, keys[i]);
        if (count && threads && count != threads)
            translation_warn(translation, key, "count-mismatch", keys[i],
                             "%s is %d where OMP_NUM_THREADS is %d, which counts", keys[i], count,
                             threads);
        if (!count || threads)
            continue;
        if (string_equals(keys[i], "omp_num_threads"))
            translation_warn(translation, key, "retired-key", keys[i],
                             "ONE View now ignores omp_num_threads and OMP_NUM_THREADS, and wants "
                             "envv_OMP_NUM_THREADS; here the key sets the threads");
        threads = count;
        origin = key;
    }
    if (!threads && line) {
        threads = plain_count(line->threads);
        origin = origin_of(run, "mpi_command");
    }
    if (!threads && script_gives_threads(run))
        return 0;
    if (!threads)
        translation_warn(translation, run->settings, "threads-auto", "",
                         "no thread count is given, so threads is auto: a node's cores over its "
                         "ranks; change it with --set threads=N");
    put_size(run, SIZE_THREADS, origin ? origin : run->settings, threads);
    if (variable)
        json_object_object_del(environment, "OMP_NUM_THREADS");
    if (variable && !json_object_object_length(environment))
        json_object_object_del(run->document, "environment");
    return threads;
}

/* Writes the run's `parameters`, and makes the tags that agree with them stand for placeholders.
 * `line` is NULL without a launcher. Returns whether the parameters say all that it does. */
static bool counts_translate(struct oneview_run *run, const struct launcher_line *line)
{
    if (!line)
        warn_of_idle_counts(run);
    bool complete = line && translate_ranks(run, line);
    int threads = translate_threads(run, line);
    return complete && (!line->threads || (threads && plain_count(line->threads) == threads));
}

/* ---- The launcher ---- */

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

static json_object *text_launcher(struct oneview_run *run, json_object *origin, const char *prefix,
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
static void take_variables(struct oneview_run *run, json_object *origin,
                           const struct launcher_line *line, bool threads)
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

static void translate_command(struct oneview_run *run, const struct launcher_line *line)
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

void launcher_translate(struct oneview_run *run)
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
