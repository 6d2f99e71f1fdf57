/* perf.c - Linux perf. It samples the CPU clock, which needs no hardware counter and no privilege.
 */
#include "profilers/profiler.h"

#include "campaign/files.h"
#include "campaign/process.h"
#include "campaign/units.h"
#include "core/profile/settings.h"
#include "profilers/tool.h"

#include <math.h>
#include <string.h>

#define PARANOID "/proc/sys/kernel/perf_event_paranoid"

enum { PROBE_SECONDS = 20, LOWEST_FREQUENCY = 3, HIGHEST_FREQUENCY = 999 };
/* For each rank: enough to know any share to a point or so. DWARF's samples take 8 KiB each. */
enum { SAMPLES_WANTED = 50000, DWARF_SAMPLES_WANTED = 5000 };
/* More ranks than this share those samples, so that a large run's files do not flood the disk. */
enum { RANKS_SAMPLED_IN_FULL = 32, FEWEST_SAMPLES = 1000 };

/* ---- Checking ---- */

static bool probe(const struct profiler_site *site, struct profiler_choice *choice,
                  const char *verb, char *const *words, struct process_result *result)
{
    AUTO_STRINGS struct strings argv = {0};
    ADD_WORDS(&argv, choice->program, verb);
    strings_add_all(&argv, words);
    struct process_request request = {
        .argv = argv.items, .environment = site->environment, .deadline = PROBE_SECONDS};
    struct error err;
    process_result_free(result);
    if (process_run(&request, result, &err) == 0)
        return process_succeeded(result);
    text_append(&result->errors, err.message);
    return false;
}

static void list_options(const struct profile_settings *settings, const char *event,
                         const char *help, struct strings *options)
{
    /* Rings are locked memory, one for each rank and CPU. */
    ADD_WORDS(options, "-B", "-N", "-m", settings->call_graph == CALLS_DWARF ? "128" : "8", "-e",
              event);
    /* Linux 4.18's perf has neither of these options, and needs neither. */
    if (strstr(help, "bpf-event"))
        strings_add(options, "--no-bpf-event");
    if (settings->call_graph == CALLS_NONE)
        return;
    ADD_WORDS(options, "--call-graph",
              call_graph_names[settings->call_graph ? settings->call_graph : CALLS_FP]);
    if (strchr(event, ':') && strstr(help, "--user-callchains"))
        strings_add(options, "--user-callchains");
}

static int explain_refusal(const struct process_result *result, struct error *err)
{
    const char *said = text_string(&result->errors);
    AUTO_TEXT struct text level = {0};
    file_read(PARANOID, 0, 16, &level, err);
    if (strstr(said, "perf_event_paranoid"))
        return error_set(err, ERROR_INVALID,
                         "perf may not sample here, where kernel.perf_event_paranoid is %.*s; ask "
                         "the administrator for 2 or less (sysctl kernel.perf_event_paranoid=2), "
                         "and in a container for perf_event_open",
                         (int)strcspn(text_string(&level), "\n"), text_string(&level));
    AUTO_FREE char *complaint = tool_complaint(result->timed_out ? "it hangs" : said);
    return error_set(err, ERROR_INVALID,
                     "perf cannot sample here (%s); get `perf record -e cpu-clock:u true` to work, "
                     "or change `profile`",
                     complaint);
}

static int check_sampling(const struct profiler_site *site, const struct profile_settings *settings,
                          struct profiler_choice *choice, struct error *err)
{
    static const char *const events[] = {"cpu-clock", "cpu-clock:u"};
    AUTO_RESULT struct process_result result = {0};
    probe(site, choice, "record", (char *[]){"-h", NULL}, &result);
    AUTO_FREE char *help =
        xformat("%s%s", text_string(&result.output), text_string(&result.errors));
    for (size_t i = 0; i < COUNT_OF(events) && !result.timed_out; i++) {
        AUTO_STRINGS struct strings options = {0};
        list_options(settings, events[i], help, &options);
        choice->options = (struct texts){0};
        FOR_EACH (option, options)
            *APPEND(site->arena, &choice->options) = arena_text(site->arena, *option);
        ADD_WORDS(&options, "-F", "99", "-o", "-", "--", "/bin/true");
        if (probe(site, choice, "record", options.items, &result))
            return 0;
    }
    return explain_refusal(&result, err);
}

static int check(const struct profiler_site *site, const struct profile_settings *settings,
                 struct profiler_choice *choice, struct error *err)
{
    if (check_sampling(site, settings, choice, err) < 0)
        return -1;
    FOR_EACH (name, settings->events) {
        char *event = arena_text(site->arena, *name);
        AUTO_RESULT struct process_result result = {0};
        bool known = probe(site, choice, "stat",
                           (char *[]){"-x;", "-e", event, "--", "/bin/true", NULL}, &result);
        const char *said = text_string(&result.errors);
        if (!known && strstr(said, "event syntax error") && settings->fallback != SAID_YES)
            return error_set(err, ERROR_INVALID,
                             "perf knows no event '%s' here; `perf list` names those for "
                             "`profile.events`",
                             event);
        if (known && !string_starts(said, "<not supported>"))
            *APPEND(site->arena, &choice->events) = event;
        else
            add_warning(site->arena, &choice->warnings, "event-not-counted",
                        "perf cannot count '%s' on this machine, so that metric has no values",
                        event);
    }
    return 0;
}

/* ---- Recording ---- */

/* Settles the events and the frequency. */
static int prepare(struct profiling *profiling, struct error *err)
{
    (void)err;
    struct profile_settings *settings = &profiling->settings;
    settings->events = profiling->choice.events;
    double seconds = profiling->longest * profiling->threads;
    double ranks = 0;
    for (int rank = 0; rank < profiling->ranks; rank++)
        ranks += profile_covers_rank(settings, rank, rank);
    double full = settings->call_graph == CALLS_DWARF ? DWARF_SAMPLES_WANTED : SAMPLES_WANTED;
    double wanted = fmax(full * fmin(RANKS_SAMPLED_IN_FULL / ranks, 1), FEWEST_SAMPLES);
    /* Odd, so as not to keep step with anything periodic. */
    int suited = (int)fmax(fmin(wanted / seconds, HIGHEST_FREQUENCY), LOWEST_FREQUENCY) | 1;
    settings->frequency = settings->frequency ? settings->frequency : suited;
    return 0;
}

/* Inside the sampler, so that it does not count that too. */
static void add_counter(const struct profiling *profiling, struct strings *argv)
{
    ADD_WORDS(argv, profiling->choice.program, "stat", "-x;", "-o", rank_path(profiling, ".stat"));
    FOR_EACH (event, profiling->choice.events)
        ADD_WORDS(argv, "-e", *event);
    /* perf stat succeeds when its program dies of a signal. A shell does not. */
    ADD_WORDS(argv, "--", "/bin/sh", "-c", "\"$@\"; exit", "sh");
}

static void wrap(const struct profiling *profiling, char *const *command, struct strings *argv)
{
    ADD_WORDS(argv, profiling->choice.program, "record", "-q", "-F",
              format_number(profiling->settings.frequency).text, "-o",
              rank_path(profiling, ".data"));
    strings_add_texts(argv, profiling->choice.options);
    strings_add(argv, "--");
    if (profiling->choice.events.count)
        add_counter(profiling, argv);
    strings_add_all(argv, command);
}

static int read_rank(const struct profiling *profiling, struct recording *recording,
                     struct error *err)
{
    AUTO_STRINGS struct strings argv = {0};
    /* Without --force it refuses a file that the file system shows under another owner. */
    ADD_WORDS(&argv, profiling->choice.program, "script", "--force", "-i",
              rank_path(profiling, ".data"), "-F", PERF_SCRIPT_FIELDS, "--show-task-events",
              "--show-lost-events", "--no-inline");
    struct tool_report report = {recording, .settings = &profiling->settings};
    if (profiling->choice.events.count &&
        file_read_with(rank_path(profiling, ".stat"), perf_stat_read, &report, err) < 0)
        return -1;
    return tool_read(argv.items, perf_script_read, &report, err);
}

const struct profiler perf_profiler = {
    .tool = TOOL_PERF,
    .keys = "ranks events frequency call_graph start stop thread_threshold",
    .programs = {"perf"},
    .remedy = "install it (linux-perf on Debian, perf on Red Hat), or load it in `setup`",
    .check = check,
    .prepare = prepare,
    .wrap = wrap,
    .read_rank = read_rank,
};
