/* profiler.h - what a profiling tool has to provide, and the choice among them.
 * The launcher goes outside and the tool inside: see session.h for who calls what. */
#pragma once

#include "campaign/text.h"
#include "core/profile/digest.h"

/* Where a tool is looked for. */
struct profiler_site {
    char *const *environment;
    const char *directory;
    const char *mpi;     /* the program's, as journals spell it; or NULL */
    struct arena *arena; /* for the choice */
};

/* Of the calls, only `wrap` is required. */
struct profiler {
    enum profile_tool tool;
    const char *analysis; /* that selects it among those of its tool, or NULL */
    const char *keys;     /* under `profile`, that it acts on besides the common ones */
    bool starts_ranks;    /* it goes outside the launcher after all */

    /* Its program is the first of these that is on PATH; NULL if `check` looks for its own. */
    const char *programs[3];
    const char *remedy; /* if none is */

    /* Fails with the remedy, or adds to `choice` what the other calls need. */
    int (*check)(const struct profiler_site *site, const struct profile_settings *settings,
                 struct profiler_choice *choice, struct error *err);
    /* Before the launch. What it changes in `profiling`, the other calls see. */
    int (*prepare)(struct profiling *profiling, struct error *err);
    /* In a rank's process: gives the command to start instead, and may set variables. */
    void (*wrap)(const struct profiling *profiling, char *const *command, struct strings *argv);
    /* In the same process once that has ended, so that all ranks are reduced at once. */
    int (*read_rank)(const struct profiling *profiling, struct recording *recording,
                     struct error *err);
    /* Or after the launcher has ended. `ranks` are the recordings of those that were wrapped. */
    int (*read_run)(const struct profiling *profiling, struct recording_list ranks,
                    struct digest *digest, struct error *err);
};

extern const struct profiler perf_profiler, vtune_profiler, lprof_profiler, oneview_profiler,
    itc_profiler, custom_profiler;

/* Checks the tool that the settings name; with `fallback`, then perf. Fails, with the remedy, if a
 * tool without `fallback` cannot be used. */
int profiler_choose(const struct profiler_site *site, const struct profile_settings *settings,
                    struct profiler_choice *choice, struct error *err);
/* NULL if the choice is to go unprofiled. */
const struct profiler *profiler_chosen(const struct profiler_choice *choice);
bool profiler_acts_on(const struct profiler *profiler, const char *key);
