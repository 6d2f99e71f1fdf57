/* maqao.c - MAQAO's sampler, lprof, with an experiment directory for each rank. */
#include "profilers/maqao.h"

#include "campaign/files.h"
#include "core/profile/settings.h"
#include "profilers/artifacts.h"
#include "profilers/tool.h"

#include <fnmatch.h>
#include <math.h>
#include <string.h>

/* Node, process and thread. */
#define THREAD_TABLE "lprof_functions_*_[0-9]*_[0-9]*.csv"

int maqao_check(const struct profiler_site *site, const struct profile_settings *settings,
                struct profiler_choice *choice, struct error *err)
{
    (void)settings;
    return tool_find(site, (const char *const[]){"maqao", NULL},
                     "install MAQAO, or load it in `setup`", choice, err);
}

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

int maqao_read_threads(const struct profiling *profiling, const char *directory,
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

static void wrap(const struct profiling *profiling, char *const *command, struct strings *argv)
{
    AUTO_FREE char *experiment = rank_path(profiling, "");
    double start = profile_span(profiling->settings.start, profiling->longest);
    tool_begin(profiling, argv, "lprof", NULL);
    strings_add_owned(argv, xformat("-xp=%s", experiment));
    if (round(start) > 0)
        strings_add_owned(argv, xformat("--user-guided=%.0f", round(start)));
    strings_add_texts(argv, profiling->settings.args);
    strings_add(argv, "--");
    strings_add_all(argv, command);
}

static int read_rank(const struct profiling *profiling, struct recording *recording,
                     struct error *err)
{
    AUTO_FREE char *experiment = rank_path(profiling, "");
    AUTO_FREE char *option = xformat("-xp=%s", experiment);
    AUTO_STRINGS struct strings argv = {0};
    tool_begin(profiling, &argv, "lprof", option, "--display-functions", "--display-by-threads",
               "--output-format=csv", NULL);
    if (tool_read(argv.items, NULL, NULL, err) < 0)
        return -1;
    int threads = maqao_read_threads(profiling, experiment, recording, err);
    if (threads == 0)
        return error_set(err, ERROR_INVALID, "lprof wrote no table of functions");
    return threads < 0 ? -1 : 0;
}

const struct profiler lprof_profiler = {
    .tool = TOOL_MAQAO,
    .keys = (const char *const[]){"ranks", "analysis", "args", "start", "thread_threshold", NULL},
    .check = maqao_check,
    .wrap = wrap,
    .read_rank = read_rank,
};
