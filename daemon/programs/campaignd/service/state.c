#include "service/state.h"

#include "campaign/clock.h"
#include "campaign/files.h"
#include "campaign/jobfiles.h"
#include "campaign/places.h"
#include "loop/log.h"
#include "model/api.h"
#include "store/campaigns.h"
#include "store/jobs.h"
#include "store/store.h"
#include "store/tokens.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

/* Whoever can write there can have programs run as this user. */
int directory_claim(const char *path, struct error *err)
{
    struct stat status;
    if (directory_create(path, err) < 0)
        return -1;
    if (stat(path, &status) < 0)
        return error_errno(err, "cannot use %s", path);
    if (!S_ISDIR(status.st_mode) || status.st_uid != geteuid())
        return error_set(err, ERROR_INVALID, "%s is not a directory of yours; choose another",
                         path);
    if (others_can_write(&status))
        return error_set(
            err, ERROR_INVALID,
            "others can write to %s; run chmod go-w on it, or choose a directory below it", path);
    return 0;
}

/* ---- The lock ---- */

/* Some cluster file systems lock per node, or not at all. So the file also names its holder
 * until that stops in good order, and a holder on another host is taken to be alive. */
static int check_holder(int fd, const char *path, const char *host, struct error *err)
{
    bool held = flock(fd, LOCK_EX | LOCK_NB) < 0;
    if (held && errno != EWOULDBLOCK)
        return error_errno(err, "choose a --state-dir on a file system with locks: cannot lock %s",
                           path);
    AUTO_TEXT struct text contents = {0};
    read_all(fd, 4096, &contents);
    AUTO_ARENA struct arena arena = {0};
    struct lock_holder holder;
    record_parse(lock_holder, &holder, text_string(&contents), &arena, err);
    const char *other = holder.host;
    if (held)
        return error_set(err, ERROR_CONFLICT,
                         "campaignd is already running on %s as process %d, and holds %s",
                         other ? other : "this host", holder.pid, path);
    if (other && !string_equals(other, host))
        return error_set(err, ERROR_CONFLICT,
                         "campaignd was started on %s as process %d, and has not stopped; use it "
                         "there, or remove %s if it is gone",
                         other, holder.pid, path);
    return 0;
}

static int write_holder(int fd, const char *path, const char *host, struct error *err)
{
    struct lock_holder holder = {host, getpid()};
    AUTO_FREE char *record = record_dump(lock_holder, &holder);
    if (ftruncate(fd, 0) < 0 || lseek(fd, 0, SEEK_SET) < 0 ||
        write_all(fd, record, strlen(record)) < 0 || fsync(fd) < 0)
        return error_errno(err, "cannot write %s", path);
    return 0;
}

int lock_take(const char *state_directory, struct error *err)
{
    if (directory_claim(state_directory, err) < 0)
        return -1;
    AUTO_FREE char *path = path_join(state_directory, "lock");
    AUTO_FREE char *host = host_name();
    int fd = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    if (fd < 0)
        return error_errno(err, "cannot open %s", path);
    if (check_holder(fd, path, host, err) < 0 || write_holder(fd, path, host, err) < 0)
        close_variable(&fd);
    return fd;
}

void lock_release(int fd)
{
    if (fd >= 0 && ftruncate(fd, 0) == 0)
        close(fd);
}

/* ---- Restoring ---- */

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

/* A backup is older than the work directory, and than any revoking of a token. Both are put right
 * in a copy, which then takes the database's place. */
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
