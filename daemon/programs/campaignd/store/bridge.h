/* BRIDGE: all of this file. Call the typed function, without the prefix. */
#pragma once

#include "model/codec.h"
#include "store/builds.h"
#include "store/configurations.h"
#include "store/exclusions.h"
#include "store/jobs.h"
#include "store/pins.h"
#include "store/precedents.h"
#include "store/tokens.h"

/* Lasts for the next few calls. */
#define BRIDGE_JSON(name, ...) bridge_lend(record_encode(name, (__VA_ARGS__)))
json_object *bridge_lend(json_object *json);

enum stream { STREAM_STDOUT, STREAM_STDERR, STREAM_COUNT };
struct json_run {
    int64_t id;
    int configuration, job;
    enum run_kind kind;
    int repetition, attempt;
    enum run_outcome outcome;
    double started;
    struct extent output[STREAM_COUNT];
    const char *error, *identity;
    json_object *details, *metrics;
    struct arena arena;
};
#define AUTO_RUN __attribute__((cleanup(json_run_clear)))
void json_run_clear(struct json_run *run);
#define TYPED_RUN(r) (&(struct run){.id = (r)->id, .configuration = (r)->configuration})
bool json_store_run(struct store *store, int64_t campaign, int64_t id, struct json_run *run);
json_object *json_store_spec(struct store *store, int64_t campaign, int position);
void json_store_amend_spec(struct store *store, int64_t campaign, int position, json_object *spec);
json_object *json_store_tags(struct store *store, int64_t campaign);
json_object *json_store_warnings(struct store *store, int64_t campaign, int configuration);
json_object *json_store_exclusion(struct store *store, int64_t campaign,
                                  const struct json_run *run);
json_object *json_store_exclusions(struct store *store, int64_t campaign, int configuration);
json_object *json_store_unplanned_ranks(struct store *store, int64_t campaign, int configuration);
json_object *json_store_builds(struct store *store, int64_t campaign);
json_object *json_store_experiments(struct store *store, const char *name, const char *after,
                                    int limit);
json_object *json_store_revisions(struct store *store, const char *name, bool latest_only);
json_object *json_store_revision_of(struct store *store, int64_t campaign);
json_object *json_store_tokens(struct store *store, int64_t id, struct token_time time);
json_object *json_store_live_token(struct store *store, int64_t id, struct token_time time);
int64_t json_store_add_token(struct store *store, const char *name, const char *scope,
                             const char *sha256, struct token_time time, double expires,
                             bool transient);
json_object *json_store_hashes(struct store *store, int64_t campaign, int job, const char *role);
json_object *json_store_inheritance(struct store *store, int64_t id);
json_object *json_store_precedents(struct store *store, const char *experiment);
json_object *json_store_baseline(struct store *store, int64_t campaign);
json_object *json_store_nodes_used(struct store *store, int64_t campaign, int group);
