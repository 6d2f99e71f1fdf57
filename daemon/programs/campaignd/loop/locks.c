#include "loop/locks.h"

#include "campaign/text.h"
#include "launch/result_files.h"
#include "store/configurations.h"

#include <stdio.h>

/* Stands for a job's id in a reservation. */
enum { NO_JOB = 0 };

struct key {
    char text[48];
};

static struct key key_of(int64_t campaign, int job)
{
    struct key key;
    snprintf(key.text, sizeof key.text, "%lld.%d", (long long)campaign, job);
    return key;
}

static json_object *entry_of(const struct locks *locks, int64_t campaign)
{
    return field(locks->campaigns, key_of(campaign, NO_JOB).text);
}

/* NULL if it has none. */
static json_object *files_of(const struct locks *locks, int64_t campaign, int64_t group)
{
    return list_item(field(entry_of(locks, campaign), "files"), (size_t)group);
}

void locks_open(struct locks *locks)
{
    *locks = (struct locks){json_object_new_object(), json_object_new_object(), 0, false};
}

void locks_close(struct locks *locks)
{
    json_object_put(locks->campaigns);
    json_object_put(locks->claims);
    *locks = (struct locks){0};
}

void locks_load(struct locks *locks, struct store *store, const struct campaign *campaign)
{
    /* The planner's lists follow links. Without them, the specs themselves have to do. */
    int64_t listed = field_int(campaign->settings, "result_files", -1);
    if (listed == 0 || entry_of(locks, campaign->id))
        return;
    json_object *entry = ensure_map(locks->campaigns, key_of(campaign->id, NO_JOB).text);
    json_object *groups = put(entry, "files", json_object_new_array());
    ensure_map(entry, "jobs");
    AUTO_CONFIGURATIONS struct configuration_rows rows = store_configurations(store, campaign->id);
    for (size_t i = 0; i < rows.count; i++) {
        AUTO_JSON json_object *spec = store_spec(store, campaign->id, rows.items[i].position);
        AUTO_JSON json_object *files = listed > 0
                                           ? json_object_get(field(spec, "result_files"))
                                           : result_files_of(spec, campaign->directory, NULL);
        if (!is_map(files))
            continue;
        size_t group = (size_t)rows.items[i].group;
        if (!list_item(groups, group))
            json_object_array_put_idx(groups, group, json_object_new_object());
        json_object_object_foreach (files, path, is_read)
            result_files_add(list_item(groups, group), path, json_object_get_boolean(is_read));
    }
}

void locks_unload(struct locks *locks, int64_t campaign)
{
    json_object *entry = entry_of(locks, campaign);
    if (entry && !json_object_object_length(field(entry, "jobs")))
        json_object_object_del(locks->campaigns, key_of(campaign, NO_JOB).text);
}

/* ---- Holding ---- */

void locks_take(struct locks *locks, int64_t campaign, int job, int group)
{
    json_object *files = files_of(locks, campaign, group);
    if (!files)
        return;
    struct key key = key_of(campaign, job);
    AUTO_JSON json_object *claim = json_object_new_object();
    put_int(claim, "campaign", campaign);
    put_int(claim, "job", job);
    put(claim, "files", json_object_get(files));
    put(field(entry_of(locks, campaign), "jobs"), key.text, json_object_get(claim));
    json_object_object_foreach (files, path, is_read) {
        (void)is_read;
        put(ensure_map(locks->claims, path), key.text, json_object_get(claim));
    }
}

void locks_release(struct locks *locks, int64_t campaign, int job)
{
    struct key key = key_of(campaign, job);
    json_object *jobs = field(entry_of(locks, campaign), "jobs");
    json_object *files = field(field(jobs, key.text), "files");
    if (!files)
        return;
    json_object_object_foreach (files, path, is_read) {
        (void)is_read;
        json_object *claims = field(locks->claims, path);
        json_object_object_del(claims, key.text);
        if (!json_object_object_length(claims))
            json_object_object_del(locks->claims, path);
    }
    json_object_object_del(jobs, key.text);
    locks->freed |= locks->waiting > 0;
}

/* ---- Waiting ---- */

/* Lends the claim that keeps the campaign from this file, or NULL. */
static json_object *rival_for(const struct locks *locks, int64_t campaign, const char *path,
                              bool is_read)
{
    json_object *claims = field(locks->claims, path);
    if (!claims)
        return NULL;
    json_object_object_foreach (claims, key, claim) {
        (void)key;
        bool binds =
            field_int(claim, "job", NO_JOB) != NO_JOB || field_int(claim, "campaign", 0) < campaign;
        if (binds && result_files_clash(is_read, field_bool(field(claim, "files"), path)))
            return claim;
    }
    return NULL;
}

/* NULL if nothing keeps the campaign from these files. */
static char *describe_rival(const struct locks *locks, int64_t campaign, json_object *files)
{
    if (!is_map(files))
        return NULL;
    json_object_object_foreach (files, path, is_read) {
        json_object *claim = rival_for(locks, campaign, path, json_object_get_boolean(is_read));
        long long owner = field_int(claim, "campaign", 0);
        long long job = field_int(claim, "job", NO_JOB);
        if (claim && job == NO_JOB)
            return xformat("campaign %lld is in line for the result file %s", owner, path);
        if (claim && owner == campaign)
            return xformat("job %lld uses the result file %s", job, path);
        if (claim)
            return xformat("job %lld of campaign %lld uses the result file %s", job, owner, path);
    }
    return NULL;
}

static json_object *reservation_of(const struct locks *locks, int64_t campaign)
{
    return field(field(entry_of(locks, campaign), "jobs"), key_of(campaign, NO_JOB).text);
}

bool locks_is_waiting(const struct locks *locks, int64_t campaign)
{
    return reservation_of(locks, campaign) != NULL;
}

bool locks_hold_back(struct locks *locks, int64_t campaign, int group)
{
    AUTO_FREE char *rival = describe_rival(locks, campaign, files_of(locks, campaign, group));
    if (rival && !locks_is_waiting(locks, campaign)) {
        locks_take(locks, campaign, NO_JOB, group);
        locks->waiting++;
    }
    return rival != NULL;
}

void locks_stop_waiting(struct locks *locks, int64_t campaign)
{
    locks->waiting -= locks_is_waiting(locks, campaign);
    locks_release(locks, campaign, NO_JOB);
}

char *locks_describe_wait(const struct locks *locks, int64_t campaign)
{
    AUTO_FREE char *rival =
        describe_rival(locks, campaign, field(reservation_of(locks, campaign), "files"));
    return rival ? xformat("its next job waits, as %s", rival) : NULL;
}

char *locks_describe_clash(const struct locks *locks, json_object *files)
{
    AUTO_FREE char *rival = describe_rival(locks, INT64_MAX, files);
    return rival ? xformat("a job would have to wait, as %s", rival) : NULL;
}
