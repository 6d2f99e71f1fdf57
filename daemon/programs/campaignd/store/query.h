/* query.h - prepared statements, for use within store/ alone. */
#pragma once

#include "campaign/json.h"
#include "store/store.h"

#include <sqlite3.h>

struct statement {
    const char *sql;
    sqlite3_stmt *prepared;
};

struct store {
    sqlite3 *database;
    int file;    /* the database's, for backups. Closing any descriptor of it drops its lock. */
    bool frozen; /* see backup.h */
    struct statement *statements; /* found by the address of their SQL, which is a literal */
    size_t statement_count;
    enum durability durability;
    bool failed;
    struct error failure;
    store_watcher watcher;
    void *listener;
};

/* A database's format, its user_version, is the number of these that it has had. */
struct migrations {
    const char *const *scripts;
    size_t count;
    bool without_backup;
};

struct store *store_open_with(const char *path, struct migrations steps, struct error *err);
/* Otherwise closing moves the write-ahead log into the database's file. */
void keep_log_at_close(struct store *store, bool keep);

struct argument {
    enum { ARGUMENT_END, ARGUMENT_INT, ARGUMENT_REAL, ARGUMENT_TEXT } type;
    int64_t integer;
    double real;      /* NAN is NULL */
    const char *text; /* must outlive the query */
};

#define INT(value)                                                                                 \
    {                                                                                              \
        .type = ARGUMENT_INT, .integer = (value)                                                   \
    }
#define REAL(value)                                                                                \
    {                                                                                              \
        .type = ARGUMENT_REAL, .real = (value)                                                     \
    }
#define TEXT(value)                                                                                \
    {                                                                                              \
        .type = ARGUMENT_TEXT, .text = (value)                                                     \
    }
#define JSON(value) TEXT((value) ? json_dump(value) : NULL)
#define ARGUMENTS(...)                                                                             \
    (const struct argument[])                                                                      \
    {                                                                                              \
        __VA_ARGS__,                                                                               \
        {                                                                                          \
            .type = ARGUMENT_END                                                                   \
        }                                                                                          \
    }

struct query {
    struct store *store;
    sqlite3_stmt *statement;
    int column; /* the next that take_ reads */
};

#define AUTO_QUERY __attribute__((cleanup(query_finish)))

struct query query_start(struct store *store, const char *sql, const struct argument *arguments);
/* Moves to the next row, if there is one. */
bool query_next(struct query *query);
void query_finish(struct query *query);

/* Each takes the row's next column. The caller owns texts and JSON; NULL gives NULL or NAN. */
int take_int(struct query *query);
int64_t take_int64(struct query *query);
double take_real(struct query *query);
char *take_text(struct query *query);
json_object *take_json(struct query *query);
/* The next columns, each by its own type, under `keys`, which end with NULL. */
json_object *take_object(struct query *query, const char *const *keys);
/* The position of the column's text among `names`. */
int take_name(struct query *query, const char *const *names, size_t count);

/* Runs statements without arguments, and does not keep them prepared. */
void run_script(struct store *store, const char *sql);
/* Runs a statement that gives no rows. */
void execute(struct store *store, const char *sql, const struct argument *arguments);
/* The first column of the first row; 0 or NULL if there is none. */
int64_t query_int(struct store *store, const char *sql, const struct argument *arguments);
char *query_text(struct store *store, const char *sql, const struct argument *arguments);
json_object *query_json(struct store *store, const char *sql, const struct argument *arguments);

void store_tell_watcher(struct store *store, int64_t campaign);
/* Records the database's latest error as the transaction's failure. */
void store_fail(struct store *store);
