/* advice.h - what a scaling series says about the scale to choose. */
#pragma once

#include "campaign/json.h"
#include "stats/summary.h"

#define DEFAULT_EFFICIENCY 0.7

/* For each series that has efficiencies, its entries by rising scale: only those that have
 * one, and the best at each scale. The caller drops the list of lists. */
json_object *advice_curves(json_object *entries);
/* The entry of the largest scale whose efficiency is at least this, or NULL. */
json_object *advice_largest_efficient(json_object *curve, double efficiency);
/* The entry with the highest speed-up. */
json_object *advice_fastest(json_object *curve);
/* How many times as fast as `other` it is; the interval errs on the wide side. */
struct estimate advice_lead(json_object *entry, json_object *other);

/* The `advice` of results, from all their entries: see docs/openapi.json. */
json_object *advice_for(json_object *entries, json_object *settings, double efficiency);
