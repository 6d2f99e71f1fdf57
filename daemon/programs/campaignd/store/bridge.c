/* BRIDGE: all of this file. */
#include "store/bridge.h"

#include "campaign/text.h"
#include "store/campaigns.h"
#include "store/provenance.h"
#include "store/query.h"
#include "store/rank_counts.h"

#include <string.h>

#define ARENA AUTO_ARENA struct arena arena = {0}
#define RETURN_LIST(name, call)                                                                    \
    ARENA;                                                                                         \
    __typeof__(call) list = call;                                                                  \
    json_object *json = json_object_new_array();                                                   \
    for (size_t i = 0; i < list.count; i++)                                                        \
        list_add(json, encode_record(name##_record(), &list.items[i]));                            \
    return json
#define RETURN_ONE(name, call)                                                                     \
    ARENA;                                                                                         \
    struct name *one = call;                                                                       \
    return one ? record_encode(name, one) : NULL

static json_object *reparse(json_object *json)
{
    struct error err;
    json_object *parsed = json ? json_parse(json_dump(json), strlen(json_dump(json)), &err) : NULL;
    json_object_put(json);
    return parsed;
}

json_object *bridge_lend(json_object *json)
{
    static json_object *ring[8];
    static size_t next;
    json_object_put(ring[++next % 8]);
    return ring[next % 8] = json;
}

void json_run_clear(struct json_run *run)
{
    arena_free(&run->arena);
    json_object_put(run->details);
    json_object_put(run->metrics);
}

bool json_store_run(struct store *store, int64_t campaign, int64_t id, struct json_run *run)
{
    struct run r;
    struct arena arena = {0};
    if (!store_run(store, &arena, campaign, id, &r))
        return false;
    *run = (struct json_run){r.id,
                             r.configuration,
                             r.job,
                             r.kind,
                             r.repetition,
                             r.attempt,
                             r.outcome,
                             r.started,
                             {r.stdout_part, r.stderr_part},
                             r.error,
                             r.identity,
                             record_encode(run_details, &r.details),
                             json_object_new_object(),
                             arena};
    FOR_EACH (metric, r.metrics)
        put_number(run->metrics, metric->name, metric->value);
    return true;
}

json_object *json_store_spec(struct store *store, int64_t campaign, int position)
{
    return query_json(store, "SELECT spec FROM specs WHERE campaign_id = ? AND position = ?",
                      ARGUMENTS(INT(campaign), INT(position)));
}

void json_store_amend_spec(struct store *store, int64_t campaign, int position, json_object *spec)
{
    execute(store, "UPDATE specs SET spec = ? WHERE campaign_id = ? AND position = ?",
            ARGUMENTS(JSON(spec), INT(campaign), INT(position)));
}

json_object *json_store_tags(struct store *store, int64_t campaign)
{
    RETURN_LIST(one_text, store_tags(store, &arena, campaign));
}

json_object *json_store_warnings(struct store *store, int64_t campaign, int configuration)
{
    RETURN_LIST(warning, store_warnings(store, &arena, campaign, configuration));
}

json_object *json_store_exclusion(struct store *store, int64_t campaign, const struct json_run *run)
{
    RETURN_ONE(run_exclusion, store_exclusion(store, &arena, campaign, TYPED_RUN(run)));
}

json_object *json_store_exclusions(struct store *store, int64_t campaign, int configuration)
{
    RETURN_LIST(exclusion, store_exclusions(store, &arena, campaign, configuration));
}

json_object *json_store_unplanned_ranks(struct store *store, int64_t campaign, int configuration)
{
    RETURN_ONE(run_details, store_unplanned_ranks(store, &arena, campaign, configuration));
}

json_object *json_store_builds(struct store *store, int64_t campaign)
{
    RETURN_LIST(build_row, store_builds(store, &arena, campaign));
}

json_object *json_store_experiments(struct store *store, const char *name, const char *after,
                                    int limit)
{
    RETURN_LIST(experiment, store_experiments(store, &arena, name, after, limit));
}

static json_object *revisions(struct store *store, const char *name, bool latest_only)
{
    RETURN_LIST(revision, store_revisions(store, &arena, name, latest_only));
}

json_object *json_store_revisions(struct store *store, const char *name, bool latest_only)
{
    return reparse(revisions(store, name, latest_only));
}

json_object *json_store_revision_of(struct store *store, int64_t campaign)
{
    ARENA;
    struct revision *one = store_revision_of(store, &arena, campaign);
    return one ? reparse(record_encode(revision, one)) : NULL;
}

json_object *json_store_tokens(struct store *store, int64_t id, struct token_time time)
{
    RETURN_LIST(token_row, store_tokens(store, &arena, id, time));
}

json_object *json_store_live_token(struct store *store, int64_t id, struct token_time time)
{
    ARENA;
    struct token_row_list found = store_tokens(store, &arena, id, time);
    if (!id || !found.count)
        return NULL;
    json_object *json = record_encode(token_row, found.items);
    put_text(json, "sha256", found.items->sha256);
    return json;
}

int64_t json_store_add_token(struct store *store, const char *name, const char *scope,
                             const char *sha256, struct token_time time, double expires,
                             bool transient)
{
    struct token_row token = {.name = name,
                              .scope = string_equals(scope, "write") ? TOKEN_WRITE : TOKEN_READ,
                              .sha256 = sha256,
                              .expires = expires};
    return store_add_token(store, &token, time, transient);
}

json_object *json_store_hashes(struct store *store, int64_t campaign, int job, const char *role)
{
    if (*role == 'p') {
        RETURN_LIST(program_hash, store_programs(store, &arena, campaign, job));
    }
    RETURN_LIST(fingerprint, store_fingerprints(store, &arena, campaign, job));
}

json_object *json_store_inheritance(struct store *store, int64_t id)
{
    return query_json(store, "SELECT inheritance FROM inheritances WHERE campaign_id = ?",
                      ARGUMENTS(INT(id)));
}

json_object *json_store_precedents(struct store *store, const char *experiment)
{
    ARENA;
    json_object *json = json_object_new_object();
    struct precedent_list list = store_precedents(store, &arena, experiment);
    FOR_EACH (item, list) {
        json_object *entry = put(json, item->key, json_object_new_object());
        put_int(entry, "campaign", item->campaign);
        put_number(entry, "seconds", item->seconds);
        put_number(entry, "runs", item->runs);
    }
    return json;
}

json_object *json_store_baseline(struct store *store, int64_t campaign)
{
    ARENA;
    struct baseline baseline = store_baseline(store, &arena, campaign);
    return record_encode(baseline, &baseline);
}

json_object *json_store_nodes_used(struct store *store, int64_t campaign, int group)
{
    ARENA;
    json_object *json = json_object_new_array();
    struct start_event_list list = store_starts(store, &arena, campaign, group);
    FOR_EACH (start, list)
        list_add(json, json_object_get(field(BRIDGE_JSON(start_event, start), "nodes")));
    return json;
}
