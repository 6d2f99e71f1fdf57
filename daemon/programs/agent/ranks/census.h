/* census.h - gather what the wrappers of one run's ranks have recorded. */
#pragma once

#include "agent/ranks/rank.h"
#include "agent/ranks/roll.h"
#include "campaign/json.h"

#include <stdint.h>

/* Beyond this many ranks, masks would make up most of the journal. */
enum { MOST_MASKS_KEPT = 256 };

/* How far each node's file has been read. Starts as {0} with a directory, which it owns. */
struct census_reader {
    char *directory;
    struct strings nodes;
    int64_t *offsets;
    json_object *stand_ins; /* within that directory: see intercept.h */
};

/* Starts as {0}. */
struct census {
    struct roll roll;
    int own_launches;            /* launchers that the command started itself */
    bool has_unwrapped;          /* one of those went without the wrapper */
    bool untimed;                /* a rank left its work to the background */
    json_object *hidden_failure; /* the gravest record of one, with its `node` */

    /* Of the ranks that reported their end. */
    int ranks;
    struct strings nodes; /* in the order of their names */
    struct usage usage;   /* summed, but for max_rss */
    double longest_time;
    double longest_cpu_time;
    char *masks[MOST_MASKS_KEPT]; /* by rank; NULL where none reported */
    char *gpus[MOST_MASKS_KEPT];  /* the same, for the devices that each saw */
    char *sharing;                /* a sentence, if ranks saw the same GPU */
    char *crowding;               /* a sentence, if threads had to share CPUs */
};

#define AUTO_CENSUS __attribute__((cleanup(census_free)))

/* Reads what is new. `threads` is each rank's number, or 0 not to look for crowding. */
void census_take(struct census_reader *reader, int run, int threads, struct census *census);
/* Whether this node's file has anything new. */
bool census_has_news(struct census_reader *reader, const char *node);
/* The census of a run that is one process, here. */
void census_of_one(const char *node, const char *mask, struct usage usage, int threads,
                   struct census *census);
void census_free(struct census *census);
void census_reader_free(struct census_reader *reader);
