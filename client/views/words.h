/* words.h - the readers of fields, and the phrases, that all views share. */
#pragma once

#include "campaign/json.h"
#include "campaign/units.h"
#include "display/grid.h"

#include <inttypes.h>
#include <math.h>

/* Lends a field's text; "" if it has none. */
const char *text_of(json_object *object, const char *key) __attribute__((returns_nonnull));
/* Lends a field's map; an empty one if it has none. */
json_object *map_of(json_object *object, const char *key);
/* What a reply, a configuration or a run has under `metrics`. */
json_object *metric_of(json_object *owner, const char *metric);
const char *unit_of(json_object *reply, const char *metric);
bool has_state(json_object *object, const char *state);
size_t count_in_state(json_object *list, const char *state);
bool has_ended(json_object *status);
/* For the state of a campaign, configuration, job or build, and for the outcome of a run. */
enum style state_style(const char *state);

/* "1 run", "2 runs". */
struct label counted(int64_t count, const char *noun);
/* "14 runs", or "14 to 62 runs". */
struct label run_range(int64_t least, int64_t most);
/* A field's moment in local time, to the minute; "" if it has none. */
struct label moment_of(json_object *object, const char *key);
/* To the second, as befits a wait; "" for NAN. */
struct label format_wait(double seconds);
/* The first `most` items of a list, and how many more there are. The caller frees it. */
char *join_some(json_object *texts, size_t most);

#define grid_list(grid, title, texts, most)                                                        \
    grid_take(grid, title, ALIGN_LEFT, join_some(texts, most))
void grid_state(struct grid *grid, const char *state);

/* Adds "Campaign 3 (lj-melt)", from a status or from results. */
void add_campaign_name(struct page *page, json_object *campaign);
/* Adds a line that offers a command: "PURPOSE: campaignctl ...". */
void add_hint(struct page *page, const char *purpose, const char *command, json_object *campaign);
/* Adds a reply's `finding`, after a gap. */
void add_finding(struct page *page, json_object *reply);

/* Reads `low`, `high`, and the value under `key`. */
struct estimate estimate_in(json_object *figure, const char *key);
