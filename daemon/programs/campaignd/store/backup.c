#include "store/backup.h"

#include "campaign/files.h"
#include "store/query.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { PIECE_BYTES = 1024 * 1024 };
/* SQLite's own default. */
enum { CHECKPOINT_PAGES = 1000 };

int store_freeze(struct store *store, struct error *err)
{
    if (store->frozen)
        return error_set(err, ERROR_CONFLICT, "another backup is being made; wait for its end");
    if (sqlite3_wal_checkpoint_v2(store->database, NULL, SQLITE_CHECKPOINT_TRUNCATE, NULL, NULL) !=
        SQLITE_OK) {
        store_fail(store);
        return store_abort(store, err);
    }
    store->frozen = true;
    sqlite3_wal_autocheckpoint(store->database, 0);
    keep_log_at_close(store, true);
    return store->file;
}

void store_thaw(struct store *store)
{
    store->frozen = false;
    sqlite3_wal_autocheckpoint(store->database, CHECKPOINT_PAGES);
    keep_log_at_close(store, false);
}

/* Each piece is synced, or else the daemon's next commit on that disk could wait for all of it. */
static int copy_bytes(int from, int to, const char *path, struct error *err)
{
    AUTO_FREE char *piece = xcalloc(PIECE_BYTES, 1);
    ssize_t count = 0;
    for (off_t done = 0; (count = pread(from, piece, PIECE_BYTES, done)) > 0; done += count)
        if (to < 0 || write_all(to, piece, (size_t)count) < 0 || fdatasync(to) < 0)
            return error_errno(err, "cannot write %s", path);
    return count < 0 ? error_errno(err, "cannot read the database") : 0;
}

static int check_contents(struct store *copy, struct error *err)
{
    run_script(copy, "PRAGMA locking_mode = EXCLUSIVE; PRAGMA journal_mode = DELETE");
    AUTO_FREE char *verdict = query_text(copy, "PRAGMA quick_check(1)", NULL);
    if (copy->failed || !string_equals(verdict, "ok"))
        return error_set(err, ERROR_SYSTEM, "the copy is no sound database: %.500s",
                         verdict ? verdict : sqlite3_errmsg(copy->database));
    if (!query_int(copy, "PRAGMA user_version", NULL))
        return error_set(err, ERROR_SYSTEM, "it is not a database of campaignd");
    return 0;
}

/* Nobody else knows the draft's name, and a backup's file system may have no locks. */
static int fold_and_check(const char *draft, struct error *err)
{
    struct store *copy = xcalloc(1, sizeof *copy);
    copy->file = -1;
    if (sqlite3_open_v2(draft, &copy->database, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX,
                        "unix-none") != SQLITE_OK)
        store_fail(copy);
    int outcome = check_contents(copy, err);
    store_close(copy);
    return outcome;
}

static int copy_log(int log, const char *path, struct error *err)
{
    if (log < 0)
        return 0;
    AUTO_CLOSE int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    return copy_bytes(log, fd, path, err);
}

int database_copy(int file, int log, const char *path, struct error *err)
{
    AUTO_FREE char *draft = xformat("%s.partial-XXXXXX", path);
    AUTO_CLOSE int fd = mkostemp(draft, O_CLOEXEC);
    if (fd < 0)
        return error_errno(err, "cannot write %s", path);
    AUTO_FREE char *draft_log = xformat("%s-wal", draft);
    if (copy_bytes(file, fd, path, err) == 0 && copy_log(log, draft_log, err) == 0 &&
        fold_and_check(draft, err) == 0 && file_rename(draft, path, err) == 0)
        return 0;
    unlink(draft_log);
    unlink(draft);
    return -1;
}
