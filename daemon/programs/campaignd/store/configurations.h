/* configurations.h - the points of a campaign's sweep, and how far each has come. */
#pragma once

#include "core/decisions/progress.h"
#include "core/decisions/states.h"
#include "model/plan.h"
#include "model/stored.h"
#include "store/store.h"

struct configuration_rows {
    struct configuration_row *items; /* by position */
    size_t count;
    struct arena arena; /* holds them */
};

#define AUTO_CONFIGURATIONS __attribute__((cleanup(configuration_rows_clear)))
void configuration_rows_clear(struct configuration_rows *rows);

/* `expected` is the number of runs that it will have at least. */
void store_add_configuration(struct store *store, int64_t campaign, int position,
                             const struct planned_configuration *planned, int expected,
                             const char *spec);
/* Gives one that exists its name, series and reference in a campaign that has grown. */
void store_move_configuration(struct store *store, int64_t campaign, int position,
                              const struct planned_configuration *planned);
bool store_configuration(struct store *store, struct arena *arena, int64_t campaign, int position,
                         struct configuration_row *row);
struct configuration_rows store_configurations(struct store *store, int64_t campaign);
struct configuration_rows store_leased_configurations(struct store *store, int64_t campaign,
                                                      int job);
/* Writes all that can change. */
void store_save_configuration(struct store *store, int64_t campaign,
                              const struct configuration_row *row);

/* The last of its runs that no longer count, since it has counted afresh; or 0. */
int64_t store_apart_until(struct store *store, int64_t campaign, int position);
char *store_configuration_name(struct store *store, int64_t campaign, int position);
/* NULL if there is none. */
struct spec *store_spec(struct store *store, struct arena *arena, int64_t campaign, int position);
char *store_spec_text(struct store *store, int64_t campaign, int position);
void store_replace_spec(struct store *store, int64_t campaign, int position, const char *text);
/* Replaces a twin's spec by one that holds more. */
void store_amend_spec(struct store *store, int64_t campaign, int position, const struct spec *spec);

/* The first group after `after` with an open configuration that no job has, or -1. While a job is
 * building, those that need an unfinished build wait. */
int store_waiting_group(struct store *store, int64_t campaign, int after);
struct configuration_rows store_waiting_configurations(struct store *store, int64_t campaign,
                                                       int group);
/* A job that pursues a goal takes those that are done too, as it may reopen them. */
void store_lease_group(struct store *store, int64_t campaign, int group, int job, bool with_done);
void store_set_cores(struct store *store, int64_t campaign, int group, double cores);

/* Whether all have the same runs and precision; if so, it sets those two. */
bool store_common_rule(struct store *store, int64_t campaign, struct rule *rule);

struct workload store_workload(struct store *store, int64_t campaign);

struct totals {
    int64_t done, expected, max, failed;
    int64_t configurations, winners; /* of a race */
    double seconds_left;             /* of runs in all; NAN before the first run */
    double longest_group_left, core_seconds_left;
};

struct totals store_totals(struct store *store, int64_t campaign);
