/* launcher.c - a run's sizes, mpi_command and pinning_command. A plain mpirun or srun is written
 * again in the dialect of the MPI at hand; anything else stays the text that it was. */
#include "formats/oneview/translation.h"

#include "campaign/units.h"
#include "core/definition/sizes.h"
#include "core/syntax/launcher_line.h"
#include "core/syntax/shell.h"
#include "core/syntax/tokens.h"

#include <ctype.h>
#include <string.h>

/* ---- Sizes ----
 * What the launcher says is what ran; the keys only fill its tags, and stand in for the allocation
 * that a bare srun relied on. */

/* In the order of enum size. */
static const char *const count_keys[SIZE_THREADS] = {"number_nodes", "number_processes",
                                                     "number_processes_per_node"};

static int key_count(struct oneview_run *run, enum size which)
{
    return setting_count(run, count_keys[which], 1, 1);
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

static void put_size(struct oneview_run *run, enum size which, json_object *origin, int count)
{
    run_set(run, run_format(run, "parameters.%s", size_names[which]), origin,
            count ? format_number(count).text : "auto");
}

/* A key that is 1 may just be the default, unless the job script asks for it. */
static int meant_by_key(struct oneview_run *run, enum size which)
{
    const char *name = run_format(run, "<%s>", count_keys[which]);
    int count = key_count(run, which);
    return count > 1 || strstr(document_text(run->script), name) ? count : 0;
}

static void drop_size(struct oneview_run *run, int *sizes, enum size which)
{
    run_warn(run, origin_of(run, count_keys[which]), "count-mismatch", size_names[which],
             "%s = %d does not fit %d ranks, so it is left out", count_keys[which], sizes[which],
             sizes[SIZE_RANKS]);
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

static const char *size_in(const struct launcher_line *line, enum size which)
{
    return (const char *[]){line->nodes, line->ranks, line->ranks_per_node}[which];
}

/* Makes the tags that agree with the sizes stand for placeholders. Returns whether the sizes say
 * all that the line does. */
static bool translate_ranks(struct oneview_run *run, const struct launcher_line *line)
{
    int said[SIZE_THREADS];
    int sizes[SIZE_THREADS];
    for (enum size which = 0; which < SIZE_THREADS; which++) {
        said[which] = plain_count(size_in(line, which));
        sizes[which] = said[which] ? said[which] : meant_by_key(run, which);
    }
    reconcile(run, said, sizes);
    if (line->kind && !sizes[SIZE_NODES] && !sizes[SIZE_RANKS] && !sizes[SIZE_RANKS_PER_NODE] &&
        !run->script) {
        run_warn(run, origin_of(run, "mpi_command"), "no-ranks", "",
                 "neither the launcher nor the keys give a number of ranks, so it is 1; "
                 "change it with --set ranks=N");
        sizes[SIZE_RANKS] = 1;
    }
    bool complete = true;
    for (enum size which = 0; which < SIZE_THREADS; which++) {
        json_object *key = setting(run, count_keys[which]);
        int count = key_count(run, which);
        complete = complete && (!size_in(line, which) || (said[which] && sizes[which]));
        if (!sizes[which])
            continue;
        if (sizes[which] == count)
            tag(run, which, run_format(run, "{{%s}}", size_names[which]));
        else if (key)
            run_warn(run, key, "count-mismatch", count_keys[which],
                     "%s is %d, but the launcher says %d, and that is what runs", count_keys[which],
                     count, sizes[which]);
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
            run_warn(run, setting(run, count_keys[which]), "no-launcher", count_keys[which],
                     "%s is %d, but without mpi_command one process runs, as in ONE View",
                     count_keys[which], key_count(run, which));
}

static bool script_gives_threads(const struct oneview_run *run)
{
    AUTO_FREE char *job = xformat("%s %s", document_text(run->script),
                                  json_dump(document_at(run->document, "slurm.options")));
    return strstr(job, "OMP_NUM_THREADS") || strstr(job, "--cpus-per-task") ||
           strstr(job, "#SBATCH -c") || strstr(job, "\"-c");
}

/* The variable leaves `environment`, as `threads` sets it again. Returns 0 for no plain count. */
static int translate_threads(struct oneview_run *run, const struct launcher_line *line)
{
    json_object *environment = field(run->document, "environment");
    AUTO_JSON json_object *variable = json_object_get(field(environment, "OMP_NUM_THREADS"));
    json_object *origin = variable;
    int threads = plain_count(document_text(variable));
    if (!threads && (variable || field(run->variables, "OMP_NUM_THREADS")))
        return 0;
    FOR_EACH_PART (name, "number_threads_per_process omp_num_threads", " ") {
        int count = setting_count(run, name, 1, 0);
        json_object *key = setting(run, name);
        if (count && threads && count != threads)
            run_warn(run, key, "count-mismatch", name,
                     "%s is %d where OMP_NUM_THREADS is %d, which counts", name, count, threads);
        if (!count || threads)
            continue;
        if (string_equals(name, "omp_num_threads"))
            run_warn(run, key, "retired-key", name,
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
        run_warn(run, run->settings, "threads-auto", "",
                 "no thread count is given, so threads is auto: a node's cores over its "
                 "ranks; change it with --set threads=N");
    put_size(run, SIZE_THREADS, origin ? origin : run->settings, threads);
    if (variable)
        run_remove(run, "environment", "OMP_NUM_THREADS");
    return threads;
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

/* The text with a placeholder for a literal count. Each place where the number stands is
 * tried, as only the reader of launchers knows which one is that size. */
static const char *with_placeholder(struct oneview_run *run, const char *text, const char *number,
                                    enum size which)
{
    enum { MOST_TRIES = 16 };
    const char *placeholder = run_format(run, "{{%s}}", size_names[which]);
    const char *at = text;
    for (int tries = 0; tries < MOST_TRIES && (at = strstr(at, number)); tries++, at++) {
        AUTO_FREE char *changed =
            xformat("%.*s%s%s", (int)(at - text), text, placeholder, at + strlen(number));
        AUTO_STRINGS struct strings words = {0};
        AUTO_LAUNCHER_LINE struct launcher_line line = {0};
        split(changed, &words);
        if (launcher_line_read(words.items, &line) &&
            string_equals(size_in(&line, which), placeholder))
            return run_format(run, "%s", changed);
    }
    return text;
}

static void set_text_launcher(struct oneview_run *run, json_object *origin, const char *prefix,
                              const struct launcher_line *line)
{
    const char *text = batch_launcher(run);
    for (enum size which = 0; which < SIZE_THREADS; which++) {
        const char *number = field_text(field(run->document, "parameters"), size_names[which]);
        if (number && string_equals(number, size_in(line, which)))
            text = with_placeholder(run, text, number, which);
    }
    run_set(run, "launcher", origin, run_format(run, "%s%s%s", prefix, *prefix ? " " : "", text));
}

#define OVERSUBSCRIBING "--oversubscribe -oversubscribe --overcommit -O"

static void set_known_launcher(struct oneview_run *run, json_object *origin, const char *prefix,
                               const struct launcher_line *line)
{
    const char *const texts[][2] = {{"launcher.kind", line->kind ? line->kind : "none"},
                                    {"launcher.map_by", line->map_by},
                                    {"launcher.bind_to", line->bind_to},
                                    {"launcher.prefix", prefix}};
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        if (texts[i][1] && *texts[i][1])
            run_set(run, texts[i][0], origin, texts[i][1]);
    FOR_EACH (option, line->args)
        if (!word_is_among(*option, OVERSUBSCRIBING))
            run_add(run, "launcher.args", origin, *option);
    if (json_object_object_length(field(run->document, "launcher")) == 1)
        run_set(run, "launcher", origin, texts[0][1]);
}

/* The thread count has to be known even if the launcher stays text, so it is taken first. */
static void take_variables(struct oneview_run *run, json_object *origin,
                           const struct launcher_line *line, bool threads)
{
    FOR_EACH (entry, line->variables) {
        char *value = run_format(run, "%s", *entry);
        const char *name = strsep(&value, "=");
        bool is_threads = string_equals(name, "OMP_NUM_THREADS") && isdigit((unsigned char)*value);
        if (is_threads == threads)
            run_set(run, run_format(run, "environment.%s", name), origin, value);
    }
}

static void translate_command(struct oneview_run *run, const struct launcher_line *line)
{
    json_object *origin = setting(run, "run_command");
    const char *command = run_text(run, origin, document_text(origin), true);
    run_set(run, "command", origin, command);
    bool compound = false;
    for (struct token token = token_next(command); token.kind != TOKEN_END;
         token = token_next(token.end))
        compound = compound || (token.kind != TOKEN_WORD && *token.start != '<');
    if (compound && line->kind)
        run_warn(run, origin, "compound-command", "",
                 "each rank runs the whole of run_command, with its > | or ; where ONE View "
                 "applied them to the launcher; output is kept without them, see "
                 "campaignctl logs");
}

void launcher_translate(struct oneview_run *run)
{
    json_object *origin = origin_of(run, "mpi_command");
    AUTO_STRINGS struct strings words = {0};
    AUTO_LAUNCHER_LINE struct launcher_line line = {0};
    bool plain = split(batch_launcher(run), &words);
    launcher_line_read(words.items, &line);
    take_variables(run, origin, &line, true);
    if (!words.count)
        warn_of_idle_counts(run);
    bool complete = words.count && translate_ranks(run, &line);
    int threads = translate_threads(run, words.count ? &line : NULL);
    complete = complete && (!line.threads || (threads && plain_count(line.threads) == threads));

    /* A path picks one MPI of several. A hostfile of ours is not relative to the run, and cannot
     * go with a job script. */
    plain =
        plain && complete && line.kind && !line.before.count && line.program == words.count &&
        (string_equals(words.items[0], line.kind) || string_equals(words.items[0], "mpiexec")) &&
        !(line.hostfile && (run->script || field(run->document, "directory")));
    const char *prefix = run_text(run, origin, setting_text(run, "pinning_command"), true);
    if (plain || !words.count)
        set_known_launcher(run, origin, prefix, &line);
    else
        set_text_launcher(run, origin, prefix, &line);
    if (plain)
        take_variables(run, origin, &line, false);
    if (plain && line.hostfile)
        run_set(run, "hostfile", origin, line.hostfile);
    FOR_EACH (option, line.args)
        if (word_is_among(*option, OVERSUBSCRIBING))
            run_set(run, "oversubscribe", origin, "true");
    translate_command(run, &line);
}
