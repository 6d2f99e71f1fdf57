#include "store/rank_counts.h"

#include "store/configurations.h"
#include "store/query.h"

json_object *store_unplanned_ranks(struct store *store, int64_t campaign, int configuration)
{
    return query_json(store,
                      "SELECT details FROM runs WHERE campaign_id = ?1 AND id = ("
                      " SELECT max(id) FROM runs INDEXED BY runs_by_configuration"
                      " WHERE campaign_id = ?1 AND configuration = ?2 AND kind = 'timed'"
                      " AND outcome = 'ok' AND id > ?3) AND instr(details, '\"planned_ranks\":')",
                      ARGUMENTS(INT(campaign), INT(configuration),
                                INT(store_apart_until(store, campaign, configuration))));
}
