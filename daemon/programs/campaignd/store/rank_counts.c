#include "store/rank_counts.h"

#include "store/configurations.h"
#include "store/query.h"

struct run_details *store_unplanned_ranks(struct store *store, struct arena *arena,
                                          int64_t campaign, int configuration)
{
    AUTO_QUERY struct query query =
        query_start(store,
                    "SELECT details FROM runs WHERE campaign_id = ?1 AND id = ("
                    " SELECT max(id) FROM runs INDEXED BY runs_by_configuration"
                    " WHERE campaign_id = ?1 AND configuration = ?2 AND kind = 'timed'"
                    " AND outcome = 'ok' AND id > ?3) AND instr(details, '\"planned_ranks\":')",
                    ARGUMENTS(INT(campaign), INT(configuration),
                              INT(store_apart_until(store, campaign, configuration))));
    struct run_details *details = arena_new(arena, struct run_details);
    return query_next(&query) && take_parsed(run_details, details, &query, arena) ? details : NULL;
}
