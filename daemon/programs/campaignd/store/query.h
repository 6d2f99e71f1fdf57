/* query.h - prepared statements, for use within store/ alone. */
#pragma once

#include "model/record.h"
#include "store/store.h"

#include <sqlite3.h>

struct statement {
    const char *sql;
    sqlite3_stmt *prepared;
};

struct store {
    sqlite3 *database;
    int file;    /* the database's, for backups. Closing any descriptor of it drops its lock. */
    bool frozen; /* see store_freeze */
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

struct argument {
    enum { ARGUMENT_END, ARGUMENT_INT, ARGUMENT_REAL, ARGUMENT_TEXT } type;
    int64_t integer;
    double real;      /* NAN is NULL */
    const char *text; /* must outlive the query */
};

/* clang-format off */
#define INT(value) {.type = ARGUMENT_INT, .integer = (value)}
#define REAL(value) {.type = ARGUMENT_REAL, .real = (value)}
#define TEXT(value) {.type = ARGUMENT_TEXT, .text = (value)}
#define ARGUMENTS(...) (const struct argument[]){__VA_ARGS__, {.type = ARGUMENT_END}}
/* clang-format on */
/* A record as JSON, which is NULL for a null pointer. */
#define DUMPED(arena, name, value) TEXT(dump_into(arena, TYPED(name, value)))
const char *dump_into(struct arena *arena, const struct record *record, const void *value);

/* Every query of runs or samples needs this: see editions.h. The campaign is its first argument. */
#define CURRENT_EDITION "(SELECT edition FROM campaigns WHERE id = ?1)"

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

/* Each takes the row's next column. NULL gives NULL or NAN. */
int take_int(struct query *query);
int64_t take_int64(struct query *query);
double take_real(struct query *query);
/* The text lasts until the next row. */
const char *lend_text(struct query *query);
/* The position of the column's text among `names`. */
int take_name(struct query *query, const char *const *names, size_t count);
/* A column of JSON. NULL gives a blank record, and false. */
#define take_parsed(name, value, query, arena) parse_column(TYPED(name, value), query, arena)
bool parse_column(const struct record *record, void *value, struct query *query,
                  struct arena *arena);

/* Takes one column for each field that is not PLAIN, or INLINE's fields in turn. Records and maps
 * are columns of JSON, and so is the only column of a query for several fields. */
#define take_record(name, value, query, arena) take_columns(TYPED(name, value), query, arena)
void take_columns(const struct record *record, void *value, struct query *query,
                  struct arena *arena);
/* The query's first row; false if there is none. */
#define query_record(name, value, arena, store, ...)                                               \
    select_record(TYPED(name, value), arena, query_start(store, __VA_ARGS__))
bool select_record(const struct record *record, void *value, struct arena *arena,
                   struct query query);
/* The same, as a new struct or NULL. */
#define query_pointer(name, arena, store, ...)                                                     \
    ((struct name *)select_pointer(name##_record(), arena, query_start(store, __VA_ARGS__)))
void *select_pointer(const struct record *record, struct arena *arena, struct query query);
/* All its rows, as a NAME_list that is set even if it is empty. */
#define query_records(name, arena, store, ...)                                                     \
    (*(struct name##_list *)select_records(name##_record(), &(struct name##_list){0}, arena,       \
                                           query_start(store, __VA_ARGS__)))
void *select_records(const struct record *record, void *list, struct arena *arena,
                     struct query query);

/* Runs statements without arguments, and does not keep them prepared. */
void run_script(struct store *store, const char *sql);
/* Runs a statement that gives no rows. */
void execute(struct store *store, const char *sql, const struct argument *arguments);
/* The first column of the first row; 0 or NULL if there is none. */
int64_t query_int(struct store *store, const char *sql, const struct argument *arguments);
char *query_text(struct store *store, const char *sql, const struct argument *arguments);

void store_tell_watcher(struct store *store, int64_t campaign);
/* Records the database's latest error as the transaction's failure. */
void store_fail(struct store *store);
