#include "store/rematches.h"

#include "model/settings.h"
#include "store/query.h"

int64_t store_next_rematch(struct store *store, int64_t baseline, int64_t after)
{
    /* SQLite may have been built without its JSON functions. */
    AUTO_QUERY struct query query =
        query_start(store,
                    "SELECT id, settings FROM campaigns WHERE id > max(?1, ?2)"
                    " AND instr(settings, '\"against\":' || ?1) ORDER BY id",
                    ARGUMENTS(INT(baseline), INT(after)));
    while (query_next(&query)) {
        int64_t id = take_int64(&query);
        AUTO_ARENA struct arena arena = {0};
        struct settings settings;
        if (take_parsed(settings, &settings, &query, &arena) && settings.against == baseline)
            return id;
    }
    return 0;
}

void store_amend_spec(struct store *store, int64_t campaign, int position, const struct spec *spec)
{
    AUTO_ARENA struct arena arena = {0};
    execute(store, "UPDATE specs SET spec = ? WHERE campaign_id = ? AND position = ?",
            ARGUMENTS(DUMPED(&arena, spec, spec), INT(campaign), INT(position)));
}
