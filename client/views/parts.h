/* parts.h - what the views are made of. A part adds nothing if the reply has nothing of its kind.
 */
#pragma once

#include "campaign/table.h"
#include "views/views.h"

/* remarks.c */

/* `remarks` is a JSON object, from each message to the names of those that it concerns.
 * `configuration` is NULL for a message about the whole campaign. */
void remarks_add(json_object *remarks, const char *message, const char *configuration);
/* Some of the names of one message. `total` is the number of configurations, so that "all" can
 * stand for them. The caller frees it. */
char *remarks_names(json_object *names, size_t total);
/* Of many messages that differ only in their figures, it prints the first few. */
void remarks_print(struct page *page, json_object *remarks, const char *label, size_t total);
/* The same for warnings, after a gap. */
void remarks_warn(struct page *page, json_object *remarks, size_t total);
/* Adds the messages of an owner's `warnings`, each after `prefix`. */
void note_warnings(json_object *remarks, json_object *owner, const char *prefix, const char *name);

/* metric_table.c: one metric of a campaign's results, with a row for each configuration. */

/* The results' own metric comes with speed-up, efficiency and rank; any other with its extremes. */
void view_metric_table(struct page *page, json_object *results, const char *metric);
/* Whether it has a speed-up over a configuration other than itself. */
bool is_compared(json_object *configuration);
/* The names of those that others are compared with. The caller frees the set. */
struct text_set references_of(json_object *results);

/* races.c */

void view_races(struct page *page, json_object *results);
/* A map of lists of the configurations: each race in order of rank, or else each series, in the
 * order in which it first appears. The caller drops it. */
json_object *rows_in_groups(json_object *results);

/* families.c: a table for each family and series. Unless `in_full`, it keeps to the page's width.
 */
void view_families(struct page *page, json_object *results, bool in_full);

/* advice.c: what results say of the scale to choose, and of the allocations that they came from. */
void view_advice(struct page *page, json_object *results);
void view_allocations(struct page *page, json_object *results);

/* asides.c: what results and plans show beside their figures. */

/* Those that differ from the campaign's. */
void view_configuration_descriptions(struct page *page, json_object *reply);
void view_past_result(struct page *page, json_object *reply);
void view_trimmed(struct page *page, json_object *results, const char *metric);

/* sample.c */
void view_sample(struct page *page, json_object *plan);

/* comparison.c */

/* Its table and differences alone, for results that hold a comparison. */
void view_verdicts(struct page *page, json_object *reply);
enum style verdict_style(const char *verdict);
/* "+3.1% [+2.0, +4.4]" from the `ratio` of a pair or a point, or else its `difference`; or NULL.
 * The caller frees it. */
char *describe_change(json_object *entry, const char *unit);
/* "hash: 1a2b3c4d5e6f -> 9f8e7d6c5b4a". The caller frees it. */
char *describe_difference(json_object *difference);
/* The commands that would make the entries comparable, unless they are among those shown. */
void add_remedies(struct page *page, struct strings *shown, json_object *entries);
