#include "store/query.h"

#include "campaign/files.h"
#include "store/store.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const char *const migrations[] = {
#include "migrations.inc"
};

void run_script(struct store *store, const char *sql)
{
    if (!store->failed && sqlite3_exec(store->database, sql, NULL, NULL, NULL) != SQLITE_OK)
        store_fail(store);
}

/* Otherwise closing moves the write-ahead log into the database's file. */
static void keep_log_at_close(struct store *store, bool keep)
{
    sqlite3_db_config(store->database, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, keep, NULL);
}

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

static int64_t read_format(struct store *store, const char *path, size_t known, struct error *err)
{
    /* Set before the first access, an exclusive lock lets the write-ahead log do without shared
     * memory, which network file systems do not have. */
    run_script(store, "PRAGMA locking_mode = EXCLUSIVE");
    int64_t format = query_int(store, "PRAGMA user_version", NULL);
    if (store->failed)
        return store_abort(store, err);
    if (format < 0 || format > (int64_t)known)
        return error_set(err, ERROR_CONFLICT,
                         "%s was written by a newer release (format %lld, while this one knows "
                         "%zu); use that release, or restore an older backup",
                         path, (long long)format, known);
    if (!format && query_int(store, "SELECT count(*) FROM sqlite_master", NULL))
        return error_set(err, ERROR_CONFLICT, "%s is another program's database", path);
    return format;
}

static int back_up_format(struct store *store, const char *path, int64_t format, struct error *err)
{
    AUTO_FREE char *copy = xformat("%s.format-%lld", path, (long long)format);
    int file = store_freeze(store, err);
    int outcome = file < 0 ? -1 : database_copy(file, -1, copy, err);
    store_thaw(store);
    return outcome < 0 ? error_prefix(err, "the database is not upgraded without a backup") : 0;
}

static int migrate(struct store *store, const char *path, struct migrations steps,
                   struct error *err)
{
    AUTO_FREE char *log = xformat("%s-wal", path);
    /* What a newer release has left in its log must stay there. */
    keep_log_at_close(store, access(log, F_OK) == 0);
    int64_t format = read_format(store, path, steps.count, err);
    if (format < 0)
        return -1;
    keep_log_at_close(store, false);
    /* A copy by hand may have opened them to others. A new log takes the database's mode. */
    fchmod(store->file, 0600);
    chmod(log, 0600);
    if (format && format < (int64_t)steps.count && !steps.without_backup &&
        back_up_format(store, path, format, err) < 0)
        return -1;
    /* Deleted rows hold environments. The log's limit gives back what it took during a backup. */
    run_script(store, "PRAGMA journal_mode = WAL; PRAGMA foreign_keys = ON;"
                      "PRAGMA synchronous = FULL; PRAGMA secure_delete = ON;"
                      "PRAGMA journal_size_limit = 16777216");
    store->durability = STORE_DURABLE;
    store_begin(store, STORE_DURABLE);
    for (; format < (int64_t)steps.count; format++) {
        AUTO_FREE char *record = xformat("PRAGMA user_version = %lld", (long long)format + 1);
        run_script(store, steps.scripts[format]);
        run_script(store, record);
    }
    return store_commit(store, err);
}

struct store *store_open_with(const char *path, struct migrations steps, struct error *err)
{
    struct store *store = xcalloc(1, sizeof *store);
    store->file = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    struct stat status;
    if (store->file < 0 || fstat(store->file, &status) < 0)
        error_errno(err, "cannot open the database %s", path);
    else if (!S_ISREG(status.st_mode))
        error_set(err, ERROR_INVALID, "the database %s is not a regular file", path);
    else if (sqlite3_open_v2(path, &store->database, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX,
                             NULL) != SQLITE_OK)
        error_set(err, ERROR_SYSTEM, "cannot open the database %s: %s", path,
                  sqlite3_errmsg(store->database));
    else if (migrate(store, path, steps, err) == 0)
        return store;
    store_close(store);
    return NULL;
}

struct store *store_open(const char *path, struct error *err)
{
    return store_open_with(path, (struct migrations){migrations, COUNT_OF(migrations), false}, err);
}

struct store *store_open_copy(const char *path, struct error *err)
{
    return store_open_with(path, (struct migrations){migrations, COUNT_OF(migrations), true}, err);
}

void store_close(struct store *store)
{
    if (!store)
        return;
    for (size_t i = 0; i < store->statement_count; i++)
        sqlite3_finalize(store->statements[i].prepared);
    free(store->statements);
    sqlite3_close(store->database);
    close_variable(&store->file);
    free(store);
}

void store_watch(struct store *store, store_watcher watcher, void *listener)
{
    store->watcher = watcher;
    store->listener = listener;
}

void store_tell_watcher(struct store *store, int64_t campaign)
{
    if (store->watcher)
        store->watcher(store->listener, campaign);
}

void store_begin(struct store *store, enum durability durability)
{
    if (durability != store->durability)
        run_script(store, durability == STORE_DURABLE ? "PRAGMA synchronous = FULL"
                                                      : "PRAGMA synchronous = NORMAL");
    if (!store->failed)
        store->durability = durability;
    execute(store, "BEGIN", NULL);
}

int store_commit(struct store *store, struct error *err)
{
    execute(store, "COMMIT", NULL);
    return store->failed ? store_abort(store, err) : 0;
}

int store_abort(struct store *store, struct error *err)
{
    if (store->failed)
        *err = store->failure;
    store->failed = false;
    if (!sqlite3_get_autocommit(store->database))
        sqlite3_exec(store->database, "ROLLBACK", NULL, NULL, NULL);
    return -1;
}

int store_undo(struct store *store, struct error *err)
{
    bool has_failed = store->failed;
    store_abort(store, err);
    return has_failed ? -1 : 0;
}
