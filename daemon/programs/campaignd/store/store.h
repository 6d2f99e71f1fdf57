/* store.h - the database, and its transactions.
 * Everything happens between store_begin and store_commit. The first failure makes all later
 * calls do nothing and find nothing, and store_commit reports it. So act on the outside world
 * only after a commit has succeeded. */
#pragma once

#include "campaign/error.h"

#include <stdint.h>

struct store;

/* In the state directory. */
#define STORE_FILE "campaignd.db"

/* Creates the database, or migrates it after a backup to PATH.format-N. One from a newer release
 * is refused untouched. */
struct store *store_open(const char *path, struct error *err);
/* The same for a copy, which needs no backup. */
struct store *store_open_copy(const char *path, struct error *err);
void store_close(struct store *store);

/* Hears of each campaign that is added, saved or deleted, or whose job is saved. That is in the
 * middle of a transaction, which may yet be undone: it should only take note, and look later. */
typedef void (*store_watcher)(void *listener, int64_t campaign);
void store_watch(struct store *store, store_watcher watcher, void *listener);

enum durability {
    /* May be lost in a power cut, whole: for reading, and for what a journal can supply again. */
    STORE_RECOVERABLE,
    /* On disk, with all before it, when the commit returns. */
    STORE_DURABLE,
};

void store_begin(struct store *store, enum durability durability);
int store_commit(struct store *store, struct error *err);
/* Undoes the transaction, and returns -1. If the database failed, that replaces the message in
 * `err`, which would otherwise blame a symptom. */
int store_abort(struct store *store, struct error *err);

/* Undoes a transaction that was only a trial. Fails if the database did. */
int store_undo(struct store *store, struct error *err);

/* Keeps all changes in the write-ahead log, so that another thread can copy the database's file at
 * any pace. Call it outside any transaction. Lends the file's descriptor, which must not be closed.
 * Fails with ERROR_CONFLICT if it is frozen already. */
int store_freeze(struct store *store, struct error *err);
void store_thaw(struct store *store);

/* Copies a database, with its write-ahead log unless `log` is negative, into one private file.
 * That is checked and synced before it gets its name. Blocks; safe in any thread. */
int database_copy(int file, int log, const char *path, struct error *err);
