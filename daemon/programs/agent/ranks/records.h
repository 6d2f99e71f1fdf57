/* records.h - gather what the wrappers of one run's ranks have recorded: how many ran, where, what
 * they used, and which one failed. */
#pragma once

#include "campaign/table.h"
#include "model/ranks.h"

/* Beyond this many ranks, masks would make up most of the journal. */
enum { MOST_MASKS_KEPT = 256 };

/* The job's directory of records, with a file for each node. */
struct rank_files {
    const char *directory;
    struct counts offsets;   /* by node: how far its file has been read */
    struct counts stand_ins; /* see intercept_variables */
};

struct rank_fate {
    const char *node;
    const struct rank_start *start;
    const struct rank_end *end; /* NULL if it has reported none */
};

struct failure_on_node {
    const char *node;
    const struct hidden_failure *failure;
};

/* Starts as {0} with its first two. */
struct rank_records {
    struct arena *arena;
    int threads; /* of each rank, or 0 not to look for crowding */
    LIST_OF(rank_fates, struct rank_fate) started;
    int own_launches;                           /* launchers that the command started itself */
    bool has_unwrapped;                         /* one of those went without the wrapper */
    bool untimed;                               /* a rank left its work to the background */
    LIST_OF(, struct failure_on_node) failures; /* that shells have passed over */

    /* Of the ranks that reported their end. */
    int ranks;
    struct texts nodes;          /* in the order of their names */
    struct resource_usage usage; /* summed, but for max_rss */
    double longest_time;
    double longest_cpu_time;
    const char *masks[MOST_MASKS_KEPT]; /* by rank; NULL where none reported */
    const char *gpus[MOST_MASKS_KEPT];  /* the same, for the devices that each saw */
    const char *sharing;                /* a sentence, if ranks saw the same GPU */
    const char *crowding;               /* a sentence, if threads had to share CPUs */
};

/* Reads what is new. */
void ranks_read(struct rank_files *files, int run, struct rank_records *records);
/* Whether this node's file has anything new. */
bool ranks_have_news(struct rank_files *files, const char *node);
/* For a run that is one process, here, and had no wrapper. */
void ranks_add_only(const char *node, const struct rank_end *end, struct rank_records *records);

struct headcount {
    int ranks;      /* the most that ran at once, by the launchers' word where they gave it */
    int fewest;     /* of any one launch */
    bool confirmed; /* they all did */
    bool complete;  /* as many have reported as that word says */
};

struct headcount ranks_count(const struct rank_records *records);

/* A sentence on the rank whose failure came first, or NULL. A launcher that fails ends the other
 * ranks itself, so then those that were ended from outside count only if that singles one out. */
const char *ranks_blame(const struct rank_records *records, struct integers spared,
                        bool launcher_failed);
