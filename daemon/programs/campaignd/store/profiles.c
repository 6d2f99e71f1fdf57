#include "store/profiles.h"

#include "core/profile/digest.h"
#include "store/configurations.h"
#include "store/query.h"

#include <string.h>

bool store_add_profile(struct store *store, int64_t campaign, const struct run *run,
                       json_object *profile, json_object *stacks)
{
    if (!is_map(profile) || !is_map(stacks))
        return false;
    const char *profile_text = json_dump(profile);
    const char *stacks_text = json_dump(stacks);
    if (strlen(profile_text) > LARGEST_PROFILE || strlen(stacks_text) > LARGEST_STACKS)
        return false;
    execute(store, "INSERT INTO profiles VALUES (?, ?, ?, ?, ?)",
            ARGUMENTS(INT(campaign), INT(run->configuration), INT(run->id), TEXT(profile_text),
                      TEXT(stacks_text)));
    return true;
}

#define OF_CONFIGURATION                                                                           \
    " FROM profiles WHERE campaign_id = ? AND configuration = ? AND run_id > ? ORDER BY run_id"

void store_profiles(struct store *store, int64_t campaign, int configuration, bool stacks,
                    struct text *list)
{
    AUTO_QUERY struct query query = query_start(
        store, stacks ? "SELECT stacks" OF_CONFIGURATION : "SELECT profile" OF_CONFIGURATION,
        ARGUMENTS(INT(campaign), INT(configuration),
                  INT(store_apart_until(store, campaign, configuration))));
    text_append_char(list, '[');
    for (const char *comma = ""; query_next(&query); comma = ",") {
        AUTO_FREE char *text = take_text(&query);
        text_append(list, comma);
        text_append(list, text);
    }
    text_append_char(list, ']');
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
