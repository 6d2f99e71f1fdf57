#include "store/profiles.h"

#include "store/configurations.h"
#include "store/query.h"

#include <string.h>

static bool is_storable(const char *json, size_t limit)
{
    return json && *json == '{' && strlen(json) <= limit;
}

bool store_add_profile(struct store *store, int64_t campaign, const struct run *run,
                       const char *profile, const char *stacks)
{
    if (!is_storable(profile, LARGEST_PROFILE) || !is_storable(stacks, LARGEST_STACKS))
        return false;
    execute(store, "INSERT INTO profiles VALUES (?, ?, ?, ?, ?)",
            ARGUMENTS(INT(campaign), INT(run->configuration), INT(run->id), TEXT(profile),
                      TEXT(stacks)));
    return true;
}

#define OF_CONFIGURATION                                                                           \
    " FROM profiles WHERE campaign_id = ? AND configuration = ? AND run_id > ? ORDER BY run_id"

struct texts store_profiles(struct store *store, struct arena *arena, int64_t campaign,
                            int configuration, bool stacks)
{
    AUTO_QUERY struct query query = query_start(
        store, stacks ? "SELECT stacks" OF_CONFIGURATION : "SELECT profile" OF_CONFIGURATION,
        ARGUMENTS(INT(campaign), INT(configuration),
                  INT(store_apart_until(store, campaign, configuration))));
    struct texts runs = {0};
    while (query_next(&query))
        *APPEND(arena, &runs) = arena_text(arena, lend_text(&query));
    return runs;
}

struct profile_totals store_profile_totals(struct store *store, int64_t campaign)
{
    AUTO_QUERY struct query query = query_start(
        store,
        "SELECT sum(profiled), sum(CASE WHEN profile_failures < ? THEN profiles ELSE profiled END)"
        " FROM configurations WHERE campaign_id = ?",
        ARGUMENTS(INT(PROFILE_FAILURES_IN_A_ROW), INT(campaign)));
    struct profile_totals totals = {0};
    if (query_next(&query)) {
        totals.done = take_int64(&query);
        totals.expected = take_int64(&query);
    }
    return totals;
}

int store_twin_configuration(struct store *store, int64_t campaign, int position, int64_t other)
{
    return (int)query_int(
               store,
               "SELECT position + 1 FROM configurations WHERE campaign_id = ? AND profiled > 0 AND "
               "key ="
               " (SELECT key FROM configurations WHERE campaign_id = ? AND position = ?)",
               ARGUMENTS(INT(other), INT(campaign), INT(position))) -
           1;
}
