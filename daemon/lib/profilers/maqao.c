/* maqao.c - MAQAO: its sampler, lprof, with an experiment directory for each rank; or a whole
 * report of ONE View, which starts the launcher itself. */
#include "profilers/profiler.h"

#include "campaign/files.h"
#include "campaign/units.h"
#include "core/profile/settings.h"
#include "core/syntax/shell.h"
#include "profilers/artifacts.h"
#include "profilers/tool.h"

#include <fnmatch.h>
#include <math.h>
#include <string.h>
#include <unistd.h>

/* Node, process and thread. */
#define THREAD_TABLE "lprof_functions_*_[0-9]*_[0-9]*.csv"

#define REMEDY "install MAQAO, or load it in `setup`"

static void add_thread(struct recording *recording, const struct recording *thread, double least)
{
    double seconds = 0;
    FOR_EACH (stack, thread->stacks.sums)
        seconds += stack->value;
    for (size_t i = 0; i < thread->stacks.sums.count && !(seconds < least); i++) {
        /* Each function is one frame and one stack. */
        size_t frame = tally_add(&recording->frames, thread->frames.sums.items[i].name, 0);
        stacks_add(&recording->stacks, &frame, 1, thread->stacks.sums.items[i].value);
    }
}

/* Reads lprof's tables, one for each thread, at any depth. Returns their number, or -1. */
static int read_threads(const struct profiling *profiling, const char *directory,
                        struct recording *recording, struct error *err)
{
    double least = profile_span(profiling->settings.thread_threshold, profiling->longest);
    struct artifact_list files = artifacts_list(profiling->arena, directory);
    int count = 0;
    FOR_EACH (file, files) {
        AUTO_FREE char *path = path_join(directory, file->name);
        if (fnmatch(THREAD_TABLE, path_basename(path), 0) != 0)
            continue;
        AUTO_RECORDING struct recording thread = BLANK(recording);
        if (file_read_with(path, function_table_read, &(struct tool_report){.recording = &thread},
                           err) < 0)
            return -1;
        add_thread(recording, &thread, least);
        count++;
    }
    return count;
}

/* ---- lprof ---- */

static void lprof_wrap(const struct profiling *profiling, char *const *command,
                       struct strings *argv)
{
    double start = profile_span(profiling->settings.start, profiling->longest);
    ADD_WORDS(argv, profiling->choice.program, "lprof",
              session_format(profiling, "-xp=%s", rank_path(profiling, "")));
    if (round(start) > 0)
        strings_add_owned(argv, xformat("--user-guided=%.0f", round(start)));
    strings_add_texts(argv, profiling->settings.args);
    strings_add(argv, "--");
    strings_add_all(argv, command);
}

static int lprof_read_rank(const struct profiling *profiling, struct recording *recording,
                           struct error *err)
{
    const char *experiment = rank_path(profiling, "");
    if (tool_run(profiling, err, "lprof", session_format(profiling, "-xp=%s", experiment),
                 "--display-functions", "--display-by-threads", "--output-format=csv") < 0)
        return -1;
    int threads = read_threads(profiling, experiment, recording, err);
    if (threads == 0)
        return error_set(err, ERROR_INVALID, "lprof wrote no table of functions");
    return threads < 0 ? -1 : 0;
}

const struct profiler lprof_profiler = {
    .tool = TOOL_MAQAO,
    .keys = "ranks analysis args start thread_threshold",
    .programs = {"maqao"},
    .remedy = REMEDY,
    .wrap = lprof_wrap,
    .read_rank = lprof_read_rank,
};

/* ---- ONE View ---- */

#define CONFIGURATION "oneview.lua"
#define EXPERIMENT "oneview"

static const char *quoted(struct arena *arena, const char *text)
{
    AUTO_TEXT struct text lua = {0};
    for (const unsigned char *at = (const unsigned char *)text; *at; at++)
        text_printf(&lua, *at < ' ' || *at == '"' || *at == '\\' ? "\\%03d" : "%c", *at);
    return arena_format(arena, "\"%s\"", text_string(&lua));
}

static void set_string(struct arena *arena, struct text *lua, const char *key, const char *text)
{
    if (text && *text)
        text_printf(lua, "%s = %s\n", key, quoted(arena, text));
}

static char *join_words(struct texts list, size_t first)
{
    AUTO_STRINGS struct strings words = {0};
    strings_add_texts(&words, list);
    return shell_join(words.items ? words.items + first : NULL);
}

/* Each item between `before` and `after`, within braces. */
static const char *table_of(struct arena *arena, struct texts list, const char *before,
                            const char *after)
{
    AUTO_TEXT struct text lua = {0};
    FOR_EACH (item, list)
        text_printf(&lua, "%s%s%s%s", lua.length ? ", " : "", before, quoted(arena, *item), after);
    return arena_format(arena, "{%s}", text_string(&lua));
}

static void set_moment(struct text *lua, const char *key, const char *text)
{
    if (text)
        text_printf(lua, "%s = {unit = \"%s\", value = %s}\n", key, strchr(text, '%') ? "p" : "s",
                    format_number(profile_span(text, 100)).text);
}

static void set_analysis(struct arena *arena, struct text *lua,
                         const struct profile_settings *settings)
{
    struct function_filter filter = settings->filter;
    const char *threads = settings->thread_threshold;
    AUTO_FREE char *args = join_words(settings->args, 0);
    set_moment(lua, "profile_start", settings->start);
    set_moment(lua, "profile_stop", settings->stop);
    if (filter.type)
        text_printf(lua, "filter = {type = \"%s\", value = %s}\n", filter_type_names[filter.type],
                    filter.value > 0 ? format_number(filter.value).text : "nil");
    if (!isnan(settings->function_threshold))
        text_printf(lua, "object_coverage_threshold = %g\n", 100 * settings->function_threshold);
    if (threads)
        text_printf(lua, "thread_filter_threshold = \"%g%s\"\n", profile_span(threads, 100),
                    strchr(threads, '%') ? "%" : "s");
    if (settings->libraries.count)
        text_printf(lua, "external_libraries = %s\n", table_of(arena, settings->libraries, "", ""));
    if (settings->events.count)
        text_printf(lua, "additional_hwc = %s\n",
                    table_of(arena, settings->events, "{names = ", "}"));
    text_append(lua, settings->categories.items ? "custom_categories = {\n" : "");
    FOR_EACH (category, settings->categories)
        text_printf(lua, "  {type = \"library_group\", name = %s, value = %s},\n",
                    quoted(arena, category->name), table_of(arena, category->libraries, "", ""));
    text_append(lua, settings->categories.items ? "}\n" : "");
    set_string(arena, lua, "lprof_params", args);
    FOR_EACH (setting, settings->maqao)
        text_printf(lua, "%s = %s\n", setting->name, setting->value);
}

static int oneview_prepare(struct profiling *profiling, struct error *err)
{
    if (!profiling->program)
        return error_set(err, ERROR_INVALID,
                         "ONE View needs a command that is one program with its arguments; move "
                         "the shell syntax into `before_each`, or use analysis: lprof");
    AUTO_FREE char *arguments = join_words(profiling->command, 1);
    struct arena *arena = profiling->arena;
    AUTO_FREE char *launcher = join_words(profiling->launcher, 0);
    AUTO_TEXT struct text lua = {0};
    set_string(arena, &lua, "executable", profiling->program);
    set_string(arena, &lua, "run_command", arena_format(arena, "<executable> %s", arguments));
    set_string(arena, &lua, "mpi_command", launcher);
    set_string(arena, &lua, "run_directory", profiling->working_directory);
    text_printf(&lua, "number_processes = %d\nkeep_executable_location = true\n", profiling->ranks);
    set_analysis(arena, &lua, &profiling->settings);
    AUTO_FREE char *path = path_join(profiling->directory, CONFIGURATION);
    return file_replace(path, lua.data, lua.length, 0600, err);
}

static void oneview_wrap(const struct profiling *profiling, char *const *command,
                         struct strings *argv)
{
    (void)command;
    ADD_WORDS(argv, profiling->choice.program, "oneview", "-R1");
    strings_add_owned(argv, xformat("-c=%s/" CONFIGURATION, profiling->directory));
    strings_add_owned(argv, xformat("-xp=%s/" EXPERIMENT, profiling->directory));
}

/* The report is the result. Its tables of functions are read where the release writes them. */
static int oneview_read_rank(const struct profiling *profiling, struct recording *recording,
                             struct error *err)
{
    AUTO_FREE char *experiment = path_join(profiling->directory, EXPERIMENT);
    if (access(experiment, F_OK) < 0)
        return error_set(err, ERROR_INVALID, "ONE View left no experiment directory");
    recording->place.rank = -1;
    recording->ranks = profiling->ranks;
    return read_threads(profiling, experiment, recording, err) < 0 ? -1 : 0;
}

const struct profiler oneview_profiler = {
    .tool = TOOL_MAQAO,
    .analysis = "oneview",
    .keys = "analysis args events start stop thread_threshold maqao",
    .starts_ranks = true,
    .programs = {"maqao"},
    .remedy = REMEDY,
    .prepare = oneview_prepare,
    .wrap = oneview_wrap,
    .read_rank = oneview_read_rank,
};
