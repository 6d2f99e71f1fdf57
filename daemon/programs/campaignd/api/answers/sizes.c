#include "api/answers/sizes.h"

#include "campaign/text.h"
#include "store/bridge.h" /* BRIDGE */
#include "store/rank_counts.h"

#include <math.h>

static json_object *surprise_of(struct store *store, const struct campaign *campaign,
                                const struct configuration_row *row)
{
    return row->progress.done ? json_store_unplanned_ranks(store, campaign->id, row->position)
                              : NULL;
}

static double scale_after(json_object *details, const struct campaign *campaign, double planned)
{
    const char *over = field_text(campaign->settings_json, "over");
    if (!details || string_equals(over, "nodes") || string_equals(over, "threads"))
        return planned;
    return planned * field_number(details, "ranks") / field_number(details, "planned_ranks");
}

double sizes_scale(struct store *store, const struct campaign *campaign,
                   const struct configuration_row *row)
{
    AUTO_JSON json_object *details = surprise_of(store, campaign, row);
    return scale_after(details, campaign, row->scale);
}

static void put_count(json_object *entry, const char *key, double count)
{
    put(entry, key, isfinite(count) ? json_object_new_int64(llround(count)) : NULL);
}

void sizes_describe(json_object *entry, struct store *store, const struct campaign *campaign,
                    const struct configuration_row *row)
{
    AUTO_JSON json_object *details = surprise_of(store, campaign, row);
    put_count(entry, "scale", scale_after(details, campaign, row->scale));
    if (!details)
        return;
    double ranks = field_number(details, "ranks");
    put_count(entry, "ranks", ranks);
    if (field(entry, "ranks_per_node"))
        put_count(entry, "ranks_per_node",
                  ceil(ranks / (double)list_length(field(details, "nodes"))));
}
