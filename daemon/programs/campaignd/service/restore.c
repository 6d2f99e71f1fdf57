/* A backup is older than the work directory, and than any revoking of a token. Both are put right
 * in a copy, which then takes the database's place. */
#include "service/restore.h"

#include "campaign/clock.h"
#include "campaign/files.h"
#include "campaign/jobfiles.h"
#include "loop/log.h"
#include "store/campaigns.h"
#include "store/jobs.h"
#include "store/store.h"
#include "store/tokens.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

static int stop_job(const char *directory, struct error *err)
{
    static const char order[] = "{\"action\":\"stop\"}";
    AUTO_FREE char *control = path_join(directory, JOB_CONTROL);
    return file_replace(control, order, strlen(order), 0600, err);
}

/* A new job with the number of one that the backup does not know would find that one's journal. */
static int fence_later_jobs(struct store *store, const struct campaign *campaign, struct error *err)
{
    int known = store_last_job(store, campaign->id);
    AUTO_STRINGS struct strings names = {0};
    if (directory_list(campaign->directory, &names, err) < 0)
        return -1;
    for (size_t i = 0; i < names.count; i++) {
        int job = string_starts(names.items[i], "job-") ? job_of_directory(names.items[i]) : 0;
        if (job <= known)
            continue;
        AUTO_FREE char *directory = job_directory(campaign->directory, job);
        if (stop_job(directory, err) < 0)
            return -1;
        store_reserve_job(store, campaign->id, job,
                          "it is newer than the restored backup, so its runs do not count",
                          clock_now());
    }
    return 0;
}

static int amend(struct store *store, struct error *err)
{
    store_begin(store, STORE_DURABLE);
    store_delete_tokens(store);
    for (struct campaign_filter filter = {0};
         (filter.before = store_find_campaign(store, &filter));) {
        AUTO_CAMPAIGN struct campaign campaign = {0};
        if (store_campaign(store, filter.before, &campaign) &&
            fence_later_jobs(store, &campaign, err) < 0)
            return store_abort(store, err);
    }
    return store_commit(store, err);
}

static int prepare(const char *backup, const char *draft, struct error *err)
{
    AUTO_CLOSE int file = open(backup, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return error_errno(err, "cannot read it");
    AUTO_FREE char *log_path = xformat("%s-wal", backup);
    AUTO_CLOSE int log = open(log_path, O_RDONLY | O_CLOEXEC);
    if (log < 0 && errno != ENOENT)
        return error_errno(err, "cannot read %s", log_path);
    struct store *store =
        database_copy(file, log, draft, err) < 0 ? NULL : store_open_copy(draft, err);
    int outcome = store ? amend(store, err) : -1;
    store_close(store);
    return outcome;
}

/* With its log, which SQLite would otherwise apply to the new database. */
static int set_aside(const char *database, const char *aside, struct error *err)
{
    static const char *const endings[] = {"", "-wal"};
    for (size_t i = 0; i < COUNT_OF(endings); i++) {
        AUTO_FREE char *from = xformat("%s%s", database, endings[i]);
        AUTO_FREE char *to = xformat("%s%s", aside, endings[i]);
        if (file_rename(from, to, err) == 0)
            log_line(LOG_INFO, "%s is kept as %s", from, to);
        else if (err->kind != ERROR_NOT_FOUND)
            return -1;
    }
    return 0;
}

int restore_backup(const char *backup, const char *state_directory, struct error *err)
{
    AUTO_FREE char *database = path_join(state_directory, STORE_FILE);
    AUTO_FREE char *stamp = clock_stamp();
    AUTO_FREE char *draft = xformat("%s.restoring-%s", database, stamp);
    AUTO_FREE char *aside = xformat("%s.replaced-%s", database, stamp);
    if (prepare(backup, draft, err) < 0 || set_aside(database, aside, err) < 0 ||
        file_rename(draft, database, err) < 0) {
        unlink(draft);
        return -1;
    }
    log_line(LOG_INFO, "%s is restored, without its tokens; start the daemon again", backup);
    return 0;
}
