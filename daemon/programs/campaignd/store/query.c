#include "store/query.h"

#include "campaign/text.h"
#include "model/common.h"

#include <assert.h>
#include <math.h>
#include <string.h>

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

const char *lend_text(struct query *query)
{
    return (const char *)sqlite3_column_text(query->statement, query->column++);
}

static void refuse_contents(struct query *query, const char *text)
{
    if (!query->store->failed)
        error_set(&query->store->failure, ERROR_SYSTEM, "the database holds a damaged %s: %.100s",
                  sqlite3_column_name(query->statement, query->column - 1), text ? text : "");
    query->store->failed = true;
}

int take_name(struct query *query, const char *const *names, size_t count)
{
    const char *text = lend_text(query);
    int index = string_index(text, names, count);
    if (index < 0)
        refuse_contents(query, text);
    return index < 0 ? 0 : index;
}

bool parse_column(const struct record *record, void *value, struct query *query,
                  struct arena *arena)
{
    const char *text = lend_text(query);
    struct error why;
    bool parsed = parse_record(record, value, text, arena, &why) == 0;
    if (text && !parsed)
        refuse_contents(query, why.message);
    return parsed;
}

static void take_field(const struct field *field, void *place, struct query *query,
                       struct arena *arena)
{
    switch (field->kind) {
    case KIND_BOOL:
        *(bool *)place = take_int(query);
        break;
    case KIND_INT:
        *(int *)place = take_int(query);
        break;
    case KIND_INT64:
        *(int64_t *)place = take_int64(query);
        break;
    case KIND_ENUM:
        *(int *)place = take_name(query, field->names, field->name_count);
        break;
    case KIND_NUMBER:
    case KIND_POSITIVE:
        *(double *)place = take_real(query);
        break;
    case KIND_TEXT:
    case KIND_JSON:
        *(char **)place = arena_text(arena, lend_text(query));
        break;
    case KIND_POINTER:
        *(void **)place = arena_zeroed(arena, 1, field->record()->size);
        parse_column(field->record(), *(void **)place, query, arena);
        break;
    case KIND_RECORD:
        parse_column(field->record(), place, query, arena);
        break;
    default:
        assert(field->kind == KIND_MAP && field->record == named_text_record);
        parse_column(named_texts_record(), place, query, arena);
    }
}

void take_columns(const struct record *record, void *value, struct query *query,
                  struct arena *arena)
{
    if (record->count > 1 && sqlite3_column_count(query->statement) == 1) {
        parse_column(record, value, query, arena);
        return;
    }
    blank_record(record, value);
    for (const struct field *field = record->fields; field < record->fields + record->count;
         field++) {
        void *place = (char *)value + field->offset;
        if (field->kind == KIND_PLAIN)
            continue;
        assert(query->column < sqlite3_column_count(query->statement));
        if (field->kind == KIND_INLINE)
            take_columns(field->record(), place, query, arena);
        else if (sqlite3_column_type(query->statement, query->column) == SQLITE_NULL)
            query->column++;
        else
            take_field(field, place, query, arena);
    }
}

bool select_record(const struct record *record, void *value, struct arena *arena,
                   struct query query)
{
    bool found = query_next(&query);
    if (found)
        take_columns(record, value, &query, arena);
    query_finish(&query);
    return found && !query.store->failed;
}

void *select_pointer(const struct record *record, struct arena *arena, struct query query)
{
    void *value = arena_zeroed(arena, 1, record->size);
    return select_record(record, value, arena, query) ? value : NULL;
}

void *select_records(const struct record *record, void *list, struct arena *arena,
                     struct query query)
{
    struct any_list rows = {0};
    for (;; rows.count++) {
        rows.items = xgrow(rows.items, rows.count, record->size);
        if (!query_next(&query))
            break;
        take_columns(record, (char *)rows.items + rows.count * record->size, &query, arena);
    }
    arena_keep(arena, rows.items);
    query_finish(&query);
    return memcpy(list, &rows, sizeof rows);
}

const char *dump_into(struct arena *arena, const struct record *record, const void *value)
{
    return value ? arena_keep(arena, dump_record(record, value)) : NULL;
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
    return query_next(&query) ? xstrdup(lend_text(&query)) : NULL;
}
