#include "store/query.h"

#include "campaign/text.h"

#include <math.h>

void store_fail(struct store *store)
{
    if (!store->failed)
        error_set(&store->failure, ERROR_SYSTEM, "database %s: %s",
                  sqlite3_db_filename(store->database, "main"), sqlite3_errmsg(store->database));
    store->failed = true;
}

static sqlite3_stmt *prepare(struct store *store, const char *sql)
{
    for (size_t i = 0; i < store->statement_count; i++)
        if (store->statements[i].sql == sql)
            return store->statements[i].prepared;
    sqlite3_stmt *prepared = NULL;
    if (sqlite3_prepare_v3(store->database, sql, -1, SQLITE_PREPARE_PERSISTENT, &prepared, NULL) !=
        SQLITE_OK) {
        store_fail(store);
        return NULL;
    }
    store->statements = xgrow(store->statements, store->statement_count, sizeof *store->statements);
    store->statements[store->statement_count++] = (struct statement){sql, prepared};
    return prepared;
}

static int bind(sqlite3_stmt *statement, int number, const struct argument *argument)
{
    if (argument->type == ARGUMENT_INT)
        return sqlite3_bind_int64(statement, number, argument->integer);
    if (argument->type == ARGUMENT_REAL)
        return sqlite3_bind_double(statement, number, argument->real);
    return sqlite3_bind_text(statement, number, argument->text, -1, SQLITE_STATIC);
}

struct query query_start(struct store *store, const char *sql, const struct argument *arguments)
{
    struct query query = {.store = store, .statement = store->failed ? NULL : prepare(store, sql)};
    for (int i = 0; query.statement && arguments && arguments[i].type != ARGUMENT_END; i++)
        if (bind(query.statement, i + 1, &arguments[i]) != SQLITE_OK)
            store_fail(store);
    return query;
}

bool query_next(struct query *query)
{
    if (query->store->failed)
        return false;
    query->column = 0;
    int status = sqlite3_step(query->statement);
    if (status != SQLITE_ROW && status != SQLITE_DONE)
        store_fail(query->store);
    return status == SQLITE_ROW;
}

void query_finish(struct query *query)
{
    if (!query->statement)
        return;
    sqlite3_reset(query->statement);
    sqlite3_clear_bindings(query->statement);
}

int64_t take_int64(struct query *query)
{
    return sqlite3_column_int64(query->statement, query->column++);
}

int take_int(struct query *query)
{
    return (int)take_int64(query);
}

double take_real(struct query *query)
{
    int column = query->column++;
    return sqlite3_column_type(query->statement, column) == SQLITE_NULL
               ? NAN
               : sqlite3_column_double(query->statement, column);
}

static const char *lend_text(struct query *query)
{
    return (const char *)sqlite3_column_text(query->statement, query->column++);
}

char *take_text(struct query *query)
{
    return xstrdup(lend_text(query));
}

static void refuse_contents(struct query *query, const char *text)
{
    if (!query->store->failed)
        error_set(&query->store->failure, ERROR_SYSTEM, "the database holds a damaged %s: %.100s",
                  sqlite3_column_name(query->statement, query->column - 1), text ? text : "");
    query->store->failed = true;
}

json_object *take_json(struct query *query)
{
    const char *text = lend_text(query);
    size_t length = (size_t)sqlite3_column_bytes(query->statement, query->column - 1);
    struct error why;
    json_object *value = text ? json_parse(text, length, &why) : NULL;
    if (text && !value)
        refuse_contents(query, why.message);
    return value;
}

json_object *take_object(struct query *query, const char *const *keys)
{
    json_object *object = json_object_new_object();
    for (; *keys; keys++) {
        int type = sqlite3_column_type(query->statement, query->column);
        if (type == SQLITE_INTEGER)
            put_int(object, *keys, take_int64(query));
        else if (type == SQLITE_FLOAT)
            put_number(object, *keys, take_real(query));
        else
            put_text(object, *keys, lend_text(query));
    }
    return object;
}

int take_name(struct query *query, const char *const *names, size_t count)
{
    const char *text = lend_text(query);
    int index = string_index(text, names, count);
    if (index < 0)
        refuse_contents(query, text);
    return index < 0 ? 0 : index;
}

void execute(struct store *store, const char *sql, const struct argument *arguments)
{
    AUTO_QUERY struct query query = query_start(store, sql, arguments);
    query_next(&query);
}

int64_t query_int(struct store *store, const char *sql, const struct argument *arguments)
{
    AUTO_QUERY struct query query = query_start(store, sql, arguments);
    return query_next(&query) ? take_int64(&query) : 0;
}

char *query_text(struct store *store, const char *sql, const struct argument *arguments)
{
    AUTO_QUERY struct query query = query_start(store, sql, arguments);
    return query_next(&query) ? take_text(&query) : NULL;
}

json_object *query_json(struct store *store, const char *sql, const struct argument *arguments)
{
    AUTO_QUERY struct query query = query_start(store, sql, arguments);
    return query_next(&query) ? take_json(&query) : NULL;
}
