#include "core/definition/additions.h"

#include "campaign/table.h"
#include "campaign/units.h"
#include "core/definition/document.h"
#include "core/definition/sizes.h"

#include <strings.h>

static json_object *own_entry(json_object *scope, const char *table, const char *name)
{
    return field(field(scope, table), name);
}

static json_object *first_entry(json_object *definition, const char *table, const char *name)
{
    json_object *entry = own_entry(definition, table, name);
    for (struct branch each = {0}; !entry && document_next(field(definition, "variants"), &each);)
        entry = own_entry(each.node, table, name);
    return entry;
}

json_object *definition_values(json_object *definition, const char *name)
{
    return first_entry(definition, "parameters", parameter_name(name));
}

static int list_implied_size(json_object *definition, const char *name, const char *value,
                             struct error *err)
{
    if (first_entry(definition, "derive", name))
        return error_set(err, ERROR_INVALID,
                         "'%.200s' is computed under derive; add values to the parameters that it "
                         "comes from",
                         name);
    if (value) {
        json_object *values =
            put(ensure_map(definition, "parameters"), name, json_object_new_array());
        list_add(values, json_object_new_string(value));
        return 0;
    }
    AUTO_STRINGS struct strings known = {0};
    for (struct branch each = {0}; document_next(field(definition, "parameters"), &each);)
        strings_add(&known, each.key);
    const char *nearest = strings_nearest(&known, name);
    return nearest
               ? error_set(err, ERROR_INVALID,
                           "'%.200s' is not under parameters; did you mean '%s'?", name, nearest)
               : error_set(err, ERROR_INVALID,
                           "'%.200s' is not under parameters, so the campaign cannot take "
                           "further values of it; submit a new one",
                           name);
}

static void append_value(json_object *definition, const char *name, const char *value)
{
    json_object *common = own_entry(definition, "parameters", name);
    if (common)
        list_add(common, json_object_new_string(value));
    for (struct branch each = {0}; !common && document_next(field(definition, "variants"), &each);)
        if (own_entry(each.node, "parameters", name))
            list_add(own_entry(each.node, "parameters", name), json_object_new_string(value));
}

/* Sizes are numbers, so 04 is 4. Any other value is its text. */
static void append_meaning(struct text *row, const char *name, const char *value)
{
    int64_t number = 0;
    if (size_name(name) && parse_integer(value, &number))
        text_printf(row, "%lld;", (long long)number);
    else
        text_printf(row, "%zu:%s", strlen(value),
                    size_name(name) && strcasecmp(value, "auto") == 0 ? "auto" : value);
}

/* The named lists advance together. */
static int drop_repeated_rows(json_object *parameters, struct texts names, struct error *err)
{
    size_t rows = list_length(field(parameters, names.items[0]));
    FOR_EACH (name, names) {
        size_t length = list_length(field(parameters, *name));
        if (length != rows)
            return error_set(err, ERROR_INVALID,
                             "%s and %s are zipped, so they need equally many further values; add "
                             "--set %s=VALUES",
                             names.items[0], *name, length < rows ? *name : names.items[0]);
    }
    AUTO_TABLE struct text_set seen = {0};
    AUTO_FREE bool *fresh = xcalloc(rows, sizeof *fresh);
    for (size_t i = 0; i < rows; i++) {
        AUTO_TEXT struct text row = {0};
        FOR_EACH (name, names)
            append_meaning(&row, *name, list_text(field(parameters, *name), i));
        fresh[i] = set_add(&seen, text_string(&row));
    }
    FOR_EACH (name, names) {
        json_object *all = field(parameters, *name);
        json_object *kept = document_like(all);
        for (size_t i = 0; i < rows; i++)
            if (fresh[i])
                list_add(kept, json_object_get(list_item(all, i)));
        put(parameters, *name, kept);
    }
    return 0;
}

/* Notes the names in `zipped`. A group that has lists elsewhere is left to the sweep's checks. */
static int settle_zip(json_object *parameters, json_object *zip, struct text_set *zipped,
                      struct error *err)
{
    for (struct branch group = {0}; document_next(zip, &group);) {
        AUTO_ARENA struct arena arena = {0};
        struct texts names = {0};
        for (struct branch each = {0}; document_next(group.node, &each);) {
            const char *name = parameter_name(document_text(each.node));
            set_add(zipped, name);
            if (field(parameters, name))
                *APPEND(&arena, &names) = name;
        }
        if (names.count && names.count == list_length(group.node) &&
            drop_repeated_rows(parameters, names, err) < 0)
            return -1;
    }
    return 0;
}

/* `scope` is the definition, or one of its variants. */
static int settle(json_object *definition, json_object *scope, struct text_set grown,
                  struct error *err)
{
    json_object *parameters = field(scope, "parameters");
    AUTO_TABLE struct text_set zipped = {0};
    if (settle_zip(parameters, field(field(scope, "zip") ? scope : definition, "zip"), &zipped,
                   err) < 0)
        return -1;
    for (struct branch each = {0}; document_next(field(scope, "variants"), &each);)
        if (settle(definition, each.node, grown, err) < 0 ||
            settle_zip(NULL, field(each.node, "zip"), &zipped, err) < 0)
            return -1;
    FOR_EACH_KEY (name, grown)
        if (field(parameters, name) && !TABLE_GET(zipped, name))
            drop_repeated_rows(parameters, (struct texts){(const char *[]){name}, .count = 1}, err);
    return 0;
}

int definition_add_values(json_object *definition, struct addition_list additions,
                          struct named_text_list sizes, struct arena *arena,
                          struct named_text_list *implied, struct error *err)
{
    AUTO_TABLE struct text_set grown = {0};
    FOR_EACH (addition, additions) {
        const char *name = parameter_name(addition->name);
        if (!definition_values(definition, name)) {
            if (list_implied_size(definition, name, text_named(sizes, name), err) < 0)
                return -1;
            set_text(arena, implied, name, text_named(sizes, name));
        }
        append_value(definition, name, addition->value);
        set_add(&grown, name);
    }
    return additions.count ? settle(definition, definition, grown, err) : 0;
}
