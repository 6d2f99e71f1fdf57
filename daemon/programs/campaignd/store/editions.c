#include "store/editions.h"

#include "store/query.h"

enum { RUNS_AT_ONCE = 32 };

int64_t store_edition(struct store *store, int64_t campaign)
{
    return query_int(store, "SELECT " CURRENT_EDITION, ARGUMENTS(INT(campaign)));
}

void store_set_edition(struct store *store, int64_t campaign, int64_t edition)
{
    execute(store, "UPDATE campaigns SET edition = ? WHERE id = ?",
            ARGUMENTS(INT(edition), INT(campaign)));
}

static bool trim_edition(struct store *store, int64_t campaign, int64_t edition)
{
    int64_t last =
        query_int(store, "SELECT max(id) FROM runs WHERE campaign_id = ? AND edition = ?",
                  ARGUMENTS(INT(campaign), INT(edition)));
    if (!last)
        return false;
    execute(store, "DELETE FROM samples WHERE campaign_id = ? AND edition = ? AND run_id > ?",
            ARGUMENTS(INT(campaign), INT(edition), INT(last - RUNS_AT_ONCE)));
    execute(store, "DELETE FROM runs WHERE campaign_id = ? AND edition = ? AND id > ?",
            ARGUMENTS(INT(campaign), INT(edition), INT(last - RUNS_AT_ONCE)));
    return true;
}

/* No edition is begun before the others are gone, so there can be only these two. */
bool store_trim_editions(struct store *store, int64_t campaign)
{
    int64_t edition = store_edition(store, campaign);
    return trim_edition(store, campaign, edition - 1) || trim_edition(store, campaign, edition + 1);
}
