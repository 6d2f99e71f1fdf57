/* rank.h - the wrapper around each rank, which sees what a launcher hides: where the rank ran,
 * and what it used. To the launcher it behaves as the rank itself would. */
#pragma once

#include "campaign/table.h"
#include "model/ranks.h"

#include <sys/resource.h>

struct rank_orders {
    const char *directory; /* for its figures */
    int run;
    int launch;      /* tells apart the launchers that a run's command starts itself; else 0 */
    int gpus;        /* per rank; with 0 it leaves them alone */
    bool picks_gpus; /* false if the launcher has dealt them out */
    struct integers spared; /* exit statuses for which the launcher gets a 0 */
};

/* Appends the wrapper and then `command`, for a launcher to start. */
void rank_wrap(const char *executable, const struct rank_orders *orders, char *const *command,
               struct strings *argv);

/* Whether a shell would give it for a program that a signal has ended. */
bool status_tells_of_signal(int exit_status);
/* Whether it ended by itself, with one of these statuses. */
bool rank_is_spared(struct integers spared, const struct rank_end *end);
/* As ",1,2". The caller frees it. */
char *spared_format(struct integers spared);
/* From the first comma of `text`, up to a colon. */
struct integers spared_parse(const char *text, struct arena *arena);

enum { RANK_ORDER_WORDS = 4 };

/* `campaign-agent rank DIRECTORY RUN.LAUNCH[,SPARED]... GPUS pick|given COMMAND...`, from DIRECTORY
 * on: appends its start and its end to DIRECTORY/NODE, if it can, and ends as the command did. */
int rank_main(char **words);

/* The reports of failures that a shell may pass over: see shells/watch.h.
 * `campaign-agent pipe DIRECTORY RUN STATUS NAME cut|whole`, from DIRECTORY on. */
int rank_pipe_main(char **words);
/* `campaign-agent crash RUN:DIRECTORY STATUS NAME SCRIPT`, from RUN on. */
int rank_crash_main(char **words);

/* Records that a run's command starts a launcher, and returns whether it could. */
bool rank_record_launch(const struct rank_orders *orders, bool wrapped);

/* `campaign-agent profile DIRECTORY COMMAND...`, from DIRECTORY on: a rank of a profiled run. */
int rank_profile_main(char **words);

/* Returns only if it cannot be started, with the status that a shell would give. */
int become_command(char **command);

/* This node as the scheduler calls it, else its host name. The caller frees it. */
char *rank_node_name(void);

struct resource_usage usage_from(const struct rusage *usage);

/* ---- intercept.c: the wrapper under an mpirun or srun that a command starts itself ----
 * The agent stands in for the launcher: in shells through shells/watch.h, and elsewhere on PATH.
 * It sees the arguments as the launcher would, adds the wrapper, and becomes the real launcher. */
/* What a run's environment needs for that, as NAME=VALUE. `known` numbers the directories of
 * stand-ins by PATH, with -1 for none. */
void intercept_variables(const char *executable, const struct rank_orders *orders,
                         char *const *environment, struct counts *known, struct strings *variables);

/* Puts the agent before a command that is a launcher, since PATH may not lead to it. */
void intercept_command(const char *executable, struct strings *argv);

/* `campaign-agent launch LAUNCHER ARGUMENT...`, from LAUNCHER on. Returns only on failure. */
int intercept_main(char **words);
