/* rank.h - the wrapper around each rank, which sees what a launcher hides: where the rank ran,
 * and what it used. To the launcher it behaves as the rank itself would. */
#pragma once

#include "campaign/text.h"

#include <sys/resource.h>

struct rank_orders {
    const char *directory; /* for its figures */
    int run;
    int launch;      /* tells apart the launchers that a run's command starts itself; else 0 */
    int gpus;        /* per rank; with 0 it leaves them alone */
    bool picks_gpus; /* false if the launcher has dealt them out */
};

/* Appends the wrapper and then `command`, for a launcher to start. */
void rank_wrap(const char *executable, const struct rank_orders *orders, char *const *command,
               struct strings *argv);

enum { RANK_ORDER_WORDS = 4 };

/* `campaign-agent rank DIRECTORY RUN.LAUNCH GPUS pick|given COMMAND...`, from DIRECTORY on:
 * appends its start and its end to DIRECTORY/NODE, if it can, and ends as the command did. */
int rank_main(char **words);

/* One that a shell may pass over. */
struct hidden_failure {
    int status; /* as the shell gives it */
    const char *command;
    const char *script; /* NULL for text, as under `bash -c` */
    bool in_pipe;
    bool cut; /* its reader may leave early */
};

/* Returns whether it could. */
bool rank_record_failure(const char *directory, int run, const struct hidden_failure *failure);

/* Records that a run's command starts a launcher, and returns whether it could. */
bool rank_record_launch(const struct rank_orders *orders, bool wrapped);

/* `campaign-agent profile DIRECTORY COMMAND...`, from DIRECTORY on: a rank of a profiled run. */
int rank_profile_main(char **words);

/* This node as Slurm calls it, else its host name. The caller frees it. */
char *rank_node_name(void);

struct usage {
    double cpu_time;
    double max_rss; /* bytes */
    double context_switches;
    double page_faults;
};

struct usage usage_from(const struct rusage *usage);
