#include "api/http/query.h"

#include "api/http/port.h"
#include "campaign/table.h"
#include "core/definition/ranges.h"

/* Blanks separate the names. */
static const struct route_query {
    const char *method, *route;
    const char *names, *repeatable;
} queries[] = {
#include "queries.inc"
};

struct gathering {
    struct arena *arena;
    struct named_text_list all;
};

static http_verdict gather(void *context, enum MHD_ValueKind kind, const char *name,
                           const char *value)
{
    (void)kind;
    struct gathering *gathering = context;
    /* What && leaves. */
    if (*name || value)
        *APPEND(gathering->arena, &gathering->all) = (struct named_text){name, value};
    return MHD_YES;
}

static struct named_text_list parameters_of(struct request *request)
{
    struct gathering gathering = {.arena = &request->arena};
    MHD_get_connection_values(request->connection, MHD_GET_ARGUMENT_KIND, gather, &gathering);
    return gathering.all;
}

static int refuse_unknown(const struct route_query *query, const char *name, struct error *err)
{
    AUTO_STRINGS struct strings known = {0};
    FOR_EACH_PART (each, query->names, " ")
        strings_add(&known, each);
    AUTO_FREE char *names = strings_join(&known, ", ");
    return error_set(err, ERROR_INVALID,
                     "the query has the unknown parameter '%.100s'; %s %s takes %s", name,
                     query->method, query->route, *names ? names : "none");
}

int query_check(struct request *request, const char *method, const char *route, struct error *err)
{
    const struct route_query *query = queries;
    while (!string_equals(query->method, method) || !string_equals(query->route, route))
        query++;
    AUTO_TABLE struct text_map firsts = {0};
    struct named_text_list given = parameters_of(request);
    FOR_EACH (parameter, given) {
        const char *name = parameter->name;
        if (!*name || strchr(name, ' ') || !string_is_listed(name, strlen(name), query->names))
            return refuse_unknown(query, name, err);
        if (!parameter->value)
            return error_set(err, ERROR_INVALID, "%s needs a value: write %s=VALUE", name, name);
        const char *first = map_get(firsts, name);
        if (first && !string_equals(first, parameter->value) &&
            !string_is_listed(name, strlen(name), query->repeatable))
            return error_set(err, ERROR_INVALID,
                             "%s is given twice, as '%.100s' and as '%.100s'; keep one", name,
                             first, parameter->value);
        map_set(&firsts, name, parameter->value);
    }
    return 0;
}

static enum field_kind kind_of(const struct record *record, const char *key)
{
    for (size_t i = 0; i < record->count; i++)
        if (string_equals(field_key(&record->fields[i]), key))
            return record->fields[i].kind;
    return KIND_TEXT;
}

/* In a query, 10..50+10 arrives as "10..50 10", which would pass for other values. */
static int check_assignment(const char *assignment, struct error *err)
{
    const char *equals = strchr(assignment, '=');
    if (equals && range_lost_plus(equals + 1))
        return error_set(err, ERROR_INVALID,
                         "set=%.200s: a + in a query stands for a space; write %%2B before a "
                         "range's step, or a comma before a further value",
                         assignment);
    return 0;
}

int query_add_fields(struct request *request, const struct record *record, json_object *body,
                     struct error *err)
{
    struct named_text_list given = parameters_of(request);
    FOR_EACH (parameter, given) {
        const char *name = parameter->name;
        enum field_kind kind = kind_of(record, name);
        if (string_equals(name, "set") && check_assignment(parameter->value, err) < 0)
            return -1;
        bool flag = false;
        if (kind == KIND_BOOL && request_flag(request, name, &flag, err) < 0)
            return -1;
        AUTO_JSON json_object *value = kind == KIND_BOOL ? json_object_new_boolean(flag)
                                                         : json_object_new_string(parameter->value);
        json_object *present = field(body, name);
        if (kind == KIND_LIST && (!present || is_list(present)))
            list_add(present ? present : put(body, name, json_object_new_array()),
                     json_object_get(value));
        else if (!present)
            put(body, name, json_object_get(value));
        else if (!json_object_equal(present, value))
            return error_set(err, ERROR_INVALID,
                             "the query and the body give different values of %s; keep one", name);
    }
    return 0;
}
