/* words.h - the phrases that all views share. */
#pragma once

#include "campaign/json.h"
#include "campaign/units.h"
#include "display/page.h"
#include "model/notation.h"

#include <inttypes.h>

/* Lends a field's text; "" if it has none. */
const char *text_of(json_object *object, const char *key) __attribute__((returns_nonnull));
bool has_state(json_object *object, const char *state);
size_t count_in_state(json_object *list, const char *state);
bool has_ended(json_object *status);
/* For the state of a campaign, configuration, job or build, and for the outcome of a run. */
enum style state_style(const char *state);

/* "1 run", "2 runs". */
struct label counted(int64_t count, const char *noun);
/* "14 runs", or "14 to 62 runs". */
struct label run_range(int64_t least, int64_t most);
/* Local time, to the minute; "" for NAN. */
struct label format_moment(double moment);
/* To the second, as befits a wait; "" for NAN. */
struct label format_wait(double seconds);
/* The first `most` items of a list, and how many more there are. The caller frees it. */
char *join_some(json_object *texts, size_t most);

/* Adds "Campaign 3 (lj-melt)", from a status or from results. */
void add_campaign_name(struct page *page, json_object *campaign);
/* Adds a line that offers a command: "PURPOSE: campaignctl ...". */
void add_hint(struct page *page, const char *purpose, const char *command, json_object *campaign);
/* Adds a reply's `finding`, after a gap. */
void add_finding(struct page *page, json_object *reply);

/* Reads `low`, `high`, and the value under `key`. */
struct estimate estimate_in(json_object *figure, const char *key);
