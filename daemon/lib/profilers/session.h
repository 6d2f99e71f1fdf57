/* session.h - one profiled run, through the processes that take part in it.
 * The agent opens it, each rank reduces its own recording where it ran, a process of its own adds
 * these up, and the agent closes it. So a tool that hangs or a report that is too large ends only
 * a process that the agent watches. They talk through files in the run's directory. */
#pragma once

#include "profilers/profiler.h"

/* `profiling` has all but `rank` and `before`. */
int session_open(struct profiling *profiling, struct error *err);

struct rank_place {
    long rank, local_rank;
    const char *node;
};

/* Runs a rank's command, under the tool if the rank is to be profiled. Returns its exit status. */
int session_rank_main(const char *directory, struct rank_place place, char *const *command);
/* Leaves the digest, or the reason why there is none, for session_result. */
int session_reduce_main(const char *directory);
int session_result(const struct profiling *profiling, struct run_digest *digest, struct error *err);

/* Leaves only the raw files, and of those no more than `max_size`. */
void session_close(const struct profiling *profiling, struct warning_list *warnings);
