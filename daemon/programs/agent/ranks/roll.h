/* roll.h - which ranks of a run started, and how each one ended. No I/O. */
#pragma once

#include "campaign/json.h"

struct rank_fate {
    const char *node;
    int launch, process, number;
    int size; /* of its world; 0 if the launcher did not say */
    bool ended;
    int status;     /* as from waitpid */
    bool signalled; /* it was told to end */
    double start, end;
};

/* Starts as {0}. */
struct roll {
    struct rank_fate *ranks;
    size_t count;
};

/* These take a wrapper's records, node by node. `node` has to outlive the roll. */
void roll_add_start(struct roll *roll, json_object *entry, const char *node);
void roll_add_end(struct roll *roll, json_object *entry, const char *node);
void roll_free(struct roll *roll);

struct headcount {
    int ranks;      /* the most that ran at once, by the launchers' word where they gave it */
    bool confirmed; /* they all did */
    bool complete;  /* as many have reported as that word says */
};

struct headcount roll_count(const struct roll *roll);

/* The rank whose failure came first, or NULL. A launcher that fails ends the other ranks itself,
 * so then those that were ended from outside count only if that singles one out. */
const struct rank_fate *roll_culprit(const struct roll *roll, bool launcher_failed);
/* As in "rank 1 on n2 failed with exit status 3". The caller frees it. */
char *roll_describe(const struct roll *roll, const struct rank_fate *rank);
