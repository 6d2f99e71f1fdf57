/* lineage.h - an experiment's campaigns, newest first, and what differed between them. */
#pragma once

#include "api/answers/reading.h"
#include "campaign/table.h"
#include "model/journal.h"
#include "stats/offsets.h"

/* As many as a history shows, and as a comparison learns from. */
enum { USUAL_CAMPAIGNS = 20 };

struct era {
    struct campaign campaign;
    struct configuration_rows rows;
    struct counts positions; /* by key */
    bool *chosen;            /* by position, if a history is of some only */
};

TABLE_OF(job_starts, struct start_event);

/* Starts with its store alone, and has no campaigns until it is loaded. */
struct lineage {
    struct store *store;
    struct era *eras;
    size_t count;
    bool more;                /* there are earlier ones */
    struct job_starts starts; /* saves reading a job twice */
    struct arena arena;
};

#define AUTO_LINEAGE __attribute__((cleanup(lineage_clear)))
/* The latest that come before this campaign, or before any for 0. It stops short of `limit`, though
 * not of two, once that is much to work out. */
void lineage_load(struct lineage *lineage, const char *experiment, int64_t before, size_t limit);
void lineage_clear(struct lineage *lineage);

/* NULL if the campaign lacks the key. */
const struct configuration_row *era_row(const struct era *era, const char *key);

/* Lends what any campaign's job found of its machine, without its nodes. */
const struct start_event *lineage_machine(struct lineage *lineage, int64_t campaign, int job);
/* Lends the host of the runs. NULL if they had allocations, which are all apart. */
const char *lineage_host(struct lineage *lineage, const struct campaign *campaign,
                         const struct reading *reading);
bool is_one_host(const char *host, const char *other);

/* From the configuration's steps between allocations, or else from those on one host, in the
 * campaigns that mean by `metric` what `reference` does. */
struct offset lineage_offset(struct lineage *lineage, const char *key,
                             const struct campaign *reference, const char *metric,
                             bool on_one_host);

struct configuration_id {
    int64_t campaign;
    int position;
};

/* What differed between two configurations, apart from their results. Of the environment it knows
 * only what their definitions set. The list is set even if empty; the lineage need not be loaded.
 */
struct difference_list differences_between(struct lineage *lineage, struct arena *arena,
                                           struct configuration_id base,
                                           struct configuration_id new);

/* The last net of `--against`: a baseline's twin must give the baseline's stored result.
 * Otherwise something that no copy holds has changed, and has changed for both sides alike. */
struct twins {
    const struct campaign *campaign; /* that has them */
    struct lineage baseline;         /* it and its predecessors; none if it has been deleted */
    bool unchecked;                  /* one had no stored result to be held against */
};

/* The campaign need not have any. The caller clears the baseline. */
struct twins twins_of(struct store *store, const struct campaign *campaign);

/* How the twin did not reproduce the baseline, in this metric or the primary one; or NULL. */
const char *twin_fault(struct twins *twins, struct arena *arena,
                       const struct configuration_row *twin, const char *metric, double threshold);

/* Call it before a campaign is deleted: its results go into the specs of its twins. */
void twins_inherit_results(struct store *store, int64_t baseline);
