#include "loop/locks.h"

#include "core/syntax/wildcard.h"
#include "store/configurations.h"

#include <stdio.h>

/* Stands for a job's id in a reservation. */
enum { NO_JOB = 0 };

struct file_use {
    int64_t campaign;
    int job;
    bool is_read;
};
TABLE_OF(file_uses, struct file_use);
TABLE_OF(group_files, struct result_files);

struct file_lock {
    struct file_uses uses; /* by campaign and job */
};

struct campaign_locks {
    struct group_files groups;
    bool is_outdated;   /* the campaign has grown since */
    struct counts jobs; /* that hold or reserve files, each with its group */
};

struct lock_key {
    char text[48];
};

/* Of a campaign's job or group. */
static struct lock_key key_of(int64_t campaign, int number)
{
    struct lock_key key;
    snprintf(key.text, sizeof key.text, "%lld.%d", (long long)campaign, number);
    return key;
}

static struct campaign_locks *holder_of(const struct locks *locks, int64_t campaign)
{
    return TABLE_GET(locks->campaigns, key_of(campaign, NO_JOB).text);
}

static struct result_files files_of_group(const struct locks *locks, int64_t campaign, int group)
{
    const struct campaign_locks *holder = holder_of(locks, campaign);
    const struct result_files *files =
        holder ? TABLE_GET(holder->groups, key_of(campaign, group).text) : NULL;
    return files ? *files : (struct result_files){0};
}

static struct result_files files_of_job(const struct locks *locks, int64_t campaign, int job)
{
    const struct campaign_locks *holder = holder_of(locks, campaign);
    const long long *group = holder ? TABLE_GET(holder->jobs, key_of(campaign, job).text) : NULL;
    return group ? files_of_group(locks, campaign, (int)*group) : (struct result_files){0};
}

static void clear_holder(struct campaign_locks *holder)
{
    FOR_EACH_VALUE (files, holder->groups)
        table_free(files);
    table_free(&holder->groups);
    table_free(&holder->jobs);
}

void locks_close(struct locks *locks)
{
    FOR_EACH_VALUE (holder, locks->campaigns)
        clear_holder(holder);
    FOR_EACH_VALUE (lock, locks->files)
        table_free(&lock->uses);
    table_free(&locks->campaigns);
    table_free(&locks->files);
    table_free(&locks->wildcards);
}

void locks_load(struct locks *locks, struct store *store, const struct campaign *campaign)
{
    /* The planner's lists follow links. Without them, the specs themselves have to do. */
    int64_t listed = campaign->settings.result_files;
    struct campaign_locks *holder = holder_of(locks, campaign->id);
    if (listed == 0 || (holder && !holder->is_outdated))
        return;
    holder = TABLE_PUT(&locks->campaigns, key_of(campaign->id, NO_JOB).text);
    holder->is_outdated = false;
    AUTO_CONFIGURATIONS struct configuration_rows rows = store_configurations(store, campaign->id);
    AUTO_TABLE struct group_files groups = {0};
    FOR_EACH (row, rows) {
        AUTO_ARENA struct arena arena = {0};
        const struct spec *spec = store_spec(store, &arena, campaign->id, row->position);
        if (!spec)
            continue;
        struct result_files *files = TABLE_PUT(&groups, key_of(campaign->id, row->group).text);
        FOR_EACH (file, spec->result_files)
            result_files_add(files, file->path, file->is_read);
        if (listed > 0)
            continue;
        AUTO_TABLE struct result_files found = result_files_of(spec, campaign->directory, NULL);
        FOR_EACH_VALUE (is_read, found)
            result_files_add(files, KEY_OF(is_read), *is_read);
    }
    FOR_EACH_VALUE (files, groups) {
        result_files_merge(TABLE_PUT(&holder->groups, KEY_OF(files)), *files);
        table_free(files);
    }
}

void locks_outdate(struct locks *locks, int64_t campaign)
{
    if (holder_of(locks, campaign))
        holder_of(locks, campaign)->is_outdated = true;
}

void locks_unload(struct locks *locks, int64_t campaign)
{
    struct campaign_locks *holder = holder_of(locks, campaign);
    if (!holder || TABLE_COUNT(holder->jobs))
        return;
    clear_holder(holder);
    TABLE_REMOVE(&locks->campaigns, key_of(campaign, NO_JOB).text);
}

/* ---- Holding ---- */

void locks_take(struct locks *locks, int64_t campaign, int job, int group)
{
    struct result_files files = files_of_group(locks, campaign, group);
    struct lock_key key = key_of(campaign, job);
    if (TABLE_COUNT(files))
        *TABLE_PUT(&holder_of(locks, campaign)->jobs, key.text) = group;
    FOR_EACH_VALUE (is_read, files) {
        struct file_lock *lock = TABLE_PUT(&locks->files, KEY_OF(is_read));
        *TABLE_PUT(&lock->uses, key.text) = (struct file_use){campaign, job, *is_read};
        if (result_file_is_wildcard(KEY_OF(is_read)))
            set_add(&locks->wildcards, KEY_OF(is_read));
    }
}

void locks_release(struct locks *locks, int64_t campaign, int job)
{
    struct result_files files = files_of_job(locks, campaign, job);
    struct lock_key key = key_of(campaign, job);
    if (!TABLE_COUNT(files))
        return;
    FOR_EACH_KEY (path, files) {
        struct file_lock *lock = TABLE_PUT(&locks->files, path);
        TABLE_REMOVE(&lock->uses, key.text);
        if (TABLE_COUNT(lock->uses))
            continue;
        table_free(&lock->uses);
        TABLE_REMOVE(&locks->files, path);
        TABLE_REMOVE(&locks->wildcards, path);
    }
    TABLE_REMOVE(&holder_of(locks, campaign)->jobs, key.text);
    locks->freed |= locks->waiting > 0;
}

/* ---- Waiting ---- */

static const struct file_use *rival_in(const struct file_lock *lock, int64_t campaign, bool is_read)
{
    if (!lock)
        return NULL;
    FOR_EACH_VALUE (use, lock->uses)
        if ((use->job != NO_JOB || use->campaign < campaign) &&
            result_files_clash(is_read, use->is_read))
            return use;
    return NULL;
}

/* Lends the use that keeps the campaign from this file, or NULL. */
static const struct file_use *rival_for(const struct locks *locks, int64_t campaign,
                                        const char *path, bool is_read)
{
    const struct file_use *use = rival_in(TABLE_GET(locks->files, path), campaign, is_read);
    if (result_file_is_wildcard(path)) {
        FOR_EACH_VALUE (lock, locks->files)
            if (!use && outlines_overlap(path, KEY_OF(lock)))
                use = rival_in(lock, campaign, is_read);
        return use;
    }
    FOR_EACH_KEY (wildcard, locks->wildcards)
        if (!use && outlines_overlap(path, wildcard))
            use = rival_in(TABLE_GET(locks->files, wildcard), campaign, is_read);
    return use;
}

/* NULL if nothing keeps the campaign from these files. */
static char *describe_rival(const struct locks *locks, int64_t campaign, struct result_files files)
{
    FOR_EACH_VALUE (is_read, files) {
        const char *path = KEY_OF(is_read);
        const struct file_use *use = rival_for(locks, campaign, path, *is_read);
        if (!use)
            continue;
        long long owner = use->campaign;
        if (use->job == NO_JOB)
            return xformat("campaign %lld is in line for the result file %s", owner, path);
        if (owner == campaign)
            return xformat("job %d uses the result file %s", use->job, path);
        return xformat("job %d of campaign %lld uses the result file %s", use->job, owner, path);
    }
    return NULL;
}

bool locks_is_waiting(const struct locks *locks, int64_t campaign)
{
    return TABLE_COUNT(files_of_job(locks, campaign, NO_JOB)) > 0;
}

bool locks_hold_back(struct locks *locks, int64_t campaign, int group)
{
    AUTO_FREE char *rival = describe_rival(locks, campaign, files_of_group(locks, campaign, group));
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
    AUTO_FREE char *rival = describe_rival(locks, campaign, files_of_job(locks, campaign, NO_JOB));
    return rival ? xformat("its next job waits, as %s", rival) : NULL;
}

char *locks_describe_clash(const struct locks *locks, struct result_file_list files)
{
    AUTO_TABLE struct result_files all = {0};
    AUTO_TABLE struct result_files table = {0};
    FOR_EACH (file, files)
        *TABLE_PUT(&all, file->path) = file->is_read;
    result_files_merge(&table, all);
    AUTO_FREE char *rival = describe_rival(locks, INT64_MAX, table);
    return rival ? xformat("a job would have to wait, as %s", rival) : NULL;
}
