/* comparison.h - verdicts on pairs of configurations, and what differed between their sides. */
#pragma once

#include "campaign/json.h"
#include "display/page.h"
#include "display/table.h"

void view_comparison(struct page *page, json_object *reply);
/* Its table and differences alone, for results that hold one. */
void view_verdicts(struct page *page, json_object *reply);

/* "+3.1% [+2.0, +4.4]" from the `ratio` of a pair or a point, or else its `difference`. */
void table_change(struct table *table, json_object *entry, const char *unit);
/* Notes the messages of an owner's `warnings`, each after `prefix`: see remarks.h. */
void note_warnings(json_object *remarks, json_object *owner, const char *prefix, const char *name);
enum style verdict_style(const char *verdict);
/* "hash: 1a2b3c4d5e6f -> 9f8e7d6c5b4a". The caller frees it. */
char *describe_difference(json_object *difference);
/* Each configuration of an experiment over its campaigns: see history.c. */
void view_history(struct page *page, json_object *reply);
