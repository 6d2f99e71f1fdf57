/* record.c - walks over a record's fields: to blank, copy, encode and decode it. */
#include "model/codec.h"

#include "campaign/text.h"

#include <assert.h>
#include <limits.h>
#include <math.h>
#include <string.h>

#define AT(type, place) (*(type *)(place))
#define EACH_FIELD(row, record)                                                                    \
    const struct field *(row) = (record)->fields;                                                  \
    (row) < (record)->fields + (record)->count;                                                    \
    (row)++

const char null_text[] = "";

/* A list is read and written whole, since its own type is not struct any_list. */
static struct any_list list_at(const void *place)
{
    struct any_list list;
    memcpy(&list, place, sizeof list);
    return list;
}

static char *new_list(void *place, size_t count, size_t size, struct arena *arena)
{
    struct any_list list = {arena_zeroed(arena, count + 1, size), count, count + 1};
    memcpy(place, &list, sizeof list);
    return list.items;
}

/* The items of a map, less the field that is their key. */
static struct record value_of_entry(const struct record *entry)
{
    struct record value = *entry;
    value.fields++;
    value.count--;
    return value;
}

void *blank_record(const struct record *record, void *value)
{
    memset(value, 0, record->size);
    for (EACH_FIELD(row, record)) {
        void *place = (char *)value + row->offset;
        if (row->kind == KIND_INT || row->kind == KIND_ENUM)
            AT(int, place) = (int)row->unset;
        else if (row->kind == KIND_INT64)
            AT(int64_t, place) = row->unset;
        else if (row->kind == KIND_NUMBER)
            AT(double, place) = NAN;
        else if (row->kind == KIND_RECORD || row->kind == KIND_INLINE)
            blank_record(row->record(), place);
    }
    return value;
}

static struct bytes kept_bytes(struct arena *arena, const char *data, size_t length)
{
    return (struct bytes){memcpy(arena_zeroed(arena, length + 1, 1), data, length), length};
}

void keep_record(const struct record *record, void *value, struct arena *arena)
{
    for (EACH_FIELD(row, record)) {
        void *place = (char *)value + row->offset;
        const struct record *inner = row->record ? row->record() : record;
        size_t size = inner->size;
        if ((row->kind == KIND_TEXT || row->kind == KIND_JSON) && AT(char *, place) != null_text) {
            AT(char *, place) = arena_text(arena, AT(char *, place));
        } else if (row->kind == KIND_BYTES && AT(char *, place)) {
            AT(struct bytes, place) =
                kept_bytes(arena, AT(char *, place), AT(struct bytes, place).length);
        } else if (row->kind == KIND_RECORD || row->kind == KIND_INLINE) {
            keep_record(inner, place, arena);
        } else if (row->kind == KIND_POINTER && AT(void *, place)) {
            AT(void *, place) = memcpy(arena_zeroed(arena, 1, size), AT(void *, place), size);
            keep_record(inner, AT(void *, place), arena);
        } else if ((row->kind == KIND_LIST || row->kind == KIND_MAP) && list_at(place).items) {
            struct any_list old = list_at(place);
            char *items =
                memcpy(new_list(place, old.count, size, arena), old.items, old.count * size);
            for (size_t i = 0; i < old.count; i++)
                keep_record(inner, items + i * size, arena);
        }
    }
}

bool field_is_set(const struct field *row, const void *holder)
{
    const void *place = (const char *)holder + row->offset;
    switch (row->presence == INTERNAL ? KIND_PLAIN : row->kind) {
    case KIND_BOOL:
        return AT(bool, place);
    case KIND_MAYBE:
    case KIND_INT:
    case KIND_ENUM:
        return AT(int, place) != row->unset;
    case KIND_INT64:
        return AT(int64_t, place) != row->unset;
    case KIND_NUMBER:
    case KIND_POSITIVE:
        return isfinite(AT(double, place)) && (row->kind == KIND_NUMBER || AT(double, place) != 0);
    case KIND_RECORD:
    case KIND_INLINE:
        for (EACH_FIELD(inner, row->record()))
            if (field_is_set(inner, place))
                return true;
        return false;
    case KIND_STREAM:
        return AT(struct item_stream, place).fill;
    case KIND_PLAIN:
        return false;
    default:
        return AT(void *, place);
    }
}

static json_object *encode_stream(const struct record *record, const struct item_stream *stream)
{
    AUTO_TEXT struct text text = {0};
    text_append_char(&text, '[');
    for (size_t i = 0; i < stream->count; i++) {
        AUTO_ARENA struct arena arena = {0};
        void *item = blank_record(record, arena_zeroed(&arena, 1, record->size));
        if (!stream->fill(stream->context, i, &arena, item))
            continue;
        AUTO_JSON json_object *json = encode_record(record, item);
        text_append(&text, text.length > 1 ? "," : "");
        text_append(&text, json_dump(json));
    }
    for (const char *rest = stream->lines; rest && *rest;) {
        AUTO_FREE char *line = string_next_line(&rest);
        text_printf(&text, "%s%s", text.length > 1 ? "," : "", line);
    }
    text_append_char(&text, ']');
    if (stream->end)
        stream->end(stream->context);
    return json_verbatim(text.data);
}

struct array {
    const char *items;
    size_t size;
};

static bool copy_item(void *context, size_t index, struct arena *arena, void *item)
{
    const struct array *array = context;
    (void)arena;
    memcpy(item, array->items + index * array->size, array->size);
    return true;
}

static json_object *encode_list(const struct field *row, struct any_list list)
{
    const struct record *record = row->record();
    struct array array = {list.items, record->size};
    if (row->streamed)
        return encode_stream(record,
                             &(struct item_stream){list.count, copy_item, .context = &array});
    struct record entry = value_of_entry(record);
    json_object *json = row->kind == KIND_MAP ? json_object_new_object() : json_object_new_array();
    for (size_t i = 0; i < list.count; i++) {
        const char *item = (char *)list.items + i * record->size;
        if (row->kind == KIND_MAP)
            put(json, AT(char *, item), encode_record(&entry, item));
        else
            list_add(json, encode_record(record, item));
    }
    return json;
}

static json_object *encode_text(const char *text)
{
    return text && text != null_text ? json_object_new_string(text) : NULL;
}

static json_object *encode_field(const struct field *row, const void *holder)
{
    const void *place = (const char *)holder + row->offset;
    if (row->presence >= NULLABLE && !field_is_set(row, holder))
        return NULL;
    switch (row->kind) {
    case KIND_BOOL:
        return json_object_new_boolean(AT(bool, place));
    case KIND_MAYBE:
        return json_object_new_boolean(AT(int, place) == SAID_YES);
    case KIND_INT:
        return json_object_new_int(AT(int, place));
    case KIND_INT64:
        return json_object_new_int64(AT(int64_t, place));
    case KIND_ENUM:
        assert(AT(unsigned, place) < row->name_count);
        return encode_text(row->names[AT(int, place)]);
    case KIND_NUMBER:
    case KIND_POSITIVE:
        return json_number(AT(double, place));
    case KIND_TEXT:
        return encode_text(AT(char *, place));
    case KIND_BYTES:
        return json_object_new_string_len(AT(char *, place), (int)AT(struct bytes, place).length);
    case KIND_JSON:
        return AT(char *, place) ? json_verbatim(AT(char *, place)) : NULL;
    case KIND_POINTER:
        return AT(void *, place) ? encode_record(row->record(), AT(void *, place)) : NULL;
    case KIND_LIST:
    case KIND_MAP:
        return encode_list(row, list_at(place));
    case KIND_STREAM:
        return encode_stream(row->record(), place);
    default:
        return encode_record(row->record(), place);
    }
}

static void encode_members(json_object *json, const struct record *record, const void *value)
{
    for (EACH_FIELD(row, record)) {
        if (row->presence >= OPTIONAL && !field_is_set(row, value))
            continue;
        if (row->kind == KIND_INLINE)
            encode_members(json, row->record(), (const char *)value + row->offset);
        else
            put(json, field_key(row), encode_field(row, value));
    }
}

json_object *encode_record(const struct record *record, const void *value)
{
    if (record->bare) {
        const struct field *row = record->fields;
        while (row + 1 < record->fields + record->count && !field_is_set(row, value))
            row++;
        return encode_field(row, value);
    }
    json_object *json = record->tuple ? json_object_new_array() : json_object_new_object();
    for (size_t i = 0; record->tuple && i < record->count; i++)
        list_add(json, encode_field(&record->fields[i], value));
    if (!record->tuple)
        encode_members(json, record, value);
    return json;
}

char *dump_record(const struct record *record, const void *value)
{
    AUTO_JSON json_object *json = encode_record(record, value);
    return xformat("%s", json_dump(json));
}

/* A fault's place is put together on the way out, so that decoding what is right costs nothing. */
struct decoder {
    struct arena *arena;
    bool exactly;
    const char *path, *fault;
};

#define REFUSE(decoder, ...)                                                                       \
    ((decoder)->path = "", (decoder)->fault = arena_format((decoder)->arena, __VA_ARGS__), -1)

static int within(struct decoder *decoder, const char *key)
{
    const char *dot = *decoder->path && *decoder->path != '[' ? "." : "";
    decoder->path = arena_format(decoder->arena, "%s%s%s", key, dot, decoder->path);
    return -1;
}

static int decode_value(struct decoder *decoder, const struct record *record, void *value,
                        json_object *json);

static int decode_list(struct decoder *decoder, const struct field *row, void *place,
                       json_object *json)
{
    const struct record *record = row->record();
    if (row->kind == KIND_LIST ? !is_list(json) : !is_map(json))
        return REFUSE(decoder, "must be %s", row->kind == KIND_LIST ? "a list" : "an object");
    size_t count = is_map(json) ? (size_t)json_object_object_length(json) : list_length(json);
    char *item = new_list(place, count, record->size, decoder->arena);
    for (size_t i = 0; i < list_length(json); i++, item += record->size)
        if (decode_value(decoder, record, blank_record(record, item), list_item(json, i)) < 0)
            return within(decoder, arena_format(decoder->arena, "[%zu]", i));
    if (row->kind == KIND_LIST)
        return 0;
    struct record entry = value_of_entry(record);
    json_object_object_foreach (json, key, member) {
        AT(char *, blank_record(record, item)) = arena_text(decoder->arena, key);
        if (decode_value(decoder, &entry, item, member) < 0)
            return within(decoder, key);
        item += record->size;
    }
    return 0;
}

static int decode_name(struct decoder *decoder, const struct field *row, int *place,
                       json_object *json)
{
    *place = is_text(json) ? string_index(json_object_get_string(json), row->names, row->name_count)
                           : -1;
    if (*place >= 0)
        return 0;
    AUTO_TEXT struct text names = {0};
    for (size_t i = 0; i < row->name_count; i++)
        if (row->names[i])
            text_printf(&names, "%s%s", names.length ? ", " : "", row->names[i]);
    return REFUSE(decoder, "must be one of %s", text_string(&names));
}

static int decode_field(struct decoder *decoder, const struct field *row, void *holder,
                        json_object *json)
{
    void *place = (char *)holder + row->offset;
    bool whole = json_object_is_type(json, json_type_int);
    if (!json)
        return row->presence == REQUIRED ? REFUSE(decoder, "is missing") : 0;
    switch (row->kind) {
    case KIND_BOOL:
    case KIND_MAYBE:
        if (row->kind == KIND_BOOL)
            AT(bool, place) = json_object_get_boolean(json);
        else
            AT(int, place) = json_object_get_boolean(json) ? SAID_YES : SAID_NO;
        return json_object_is_type(json, json_type_boolean)
                   ? 0
                   : REFUSE(decoder, "must be true or false");
    case KIND_INT:
        AT(int, place) = json_object_get_int(json);
        if (whole && AT(int, place) != json_object_get_int64(json))
            return REFUSE(decoder, "must be between %d and %d", INT_MIN, INT_MAX);
        return whole ? 0 : REFUSE(decoder, "must be a whole number");
    case KIND_INT64:
        AT(int64_t, place) = json_object_get_int64(json);
        return whole ? 0 : REFUSE(decoder, "must be a whole number");
    case KIND_ENUM:
        return decode_name(decoder, row, place, json);
    case KIND_NUMBER:
    case KIND_POSITIVE:
        if (!whole && !json_object_is_type(json, json_type_double))
            return REFUSE(decoder, "must be a number");
        AT(double, place) = json_object_get_double(json);
        return 0;
    case KIND_TEXT:
        if (!is_text(json))
            return REFUSE(decoder, "must be a string");
        AT(char *, place) = arena_text(decoder->arena, json_object_get_string(json));
        return 0;
    case KIND_BYTES:
        if (!is_text(json))
            return REFUSE(decoder, "must be a string");
        AT(struct bytes, place) = kept_bytes(decoder->arena, json_object_get_string(json),
                                             (size_t)json_object_get_string_len(json));
        return 0;
    case KIND_JSON:
        AT(char *, place) = arena_text(decoder->arena, json_dump(json));
        return 0;
    case KIND_POINTER:
        AT(void *, place) = arena_zeroed(decoder->arena, 1, row->record()->size);
        return decode_value(decoder, row->record(), blank_record(row->record(), AT(void *, place)),
                            json);
    case KIND_RECORD:
        return decode_value(decoder, row->record(), place, json);
    case KIND_LIST:
    case KIND_MAP:
        return decode_list(decoder, row, place, json);
    default:
        return 0;
    }
}

void record_keys(const struct record *record, struct strings *keys)
{
    for (EACH_FIELD(row, record))
        if (row->kind == KIND_INLINE)
            record_keys(row->record(), keys);
        else if (row->presence != INTERNAL)
            strings_add(keys, field_key(row));
}

static int refuse_unknown_keys(struct decoder *decoder, const struct record *record,
                               json_object *json)
{
    AUTO_STRINGS struct strings keys = {0};
    record_keys(record, &keys);
    json_object_object_foreach (json, key, member) {
        (void)member;
        if (strings_contain(&keys, key))
            continue;
        const char *nearest = strings_nearest(&keys, key);
        (void)REFUSE(decoder, nearest ? "is unknown; did you mean %s?" : "is unknown", nearest);
        return within(decoder, key);
    }
    return 0;
}

static bool has_any_key(const struct record *record, json_object *json)
{
    for (EACH_FIELD(row, record))
        if (row->kind == KIND_INLINE ? has_any_key(row->record(), json)
                                     : field(json, field_key(row)) != NULL)
            return true;
    return false;
}

static int decode_members(struct decoder *decoder, const struct record *record, void *value,
                          json_object *json)
{
    for (EACH_FIELD(row, record)) {
        if (row->presence == INTERNAL)
            continue;
        if (row->kind != KIND_INLINE) {
            if (decode_field(decoder, row, value, field(json, field_key(row))) < 0)
                return within(decoder, field_key(row));
        } else if ((row->presence == REQUIRED || has_any_key(row->record(), json)) &&
                   decode_members(decoder, row->record(), (char *)value + row->offset, json) < 0) {
            return -1;
        }
    }
    return 0;
}

static int decode_value(struct decoder *decoder, const struct record *record, void *value,
                        json_object *json)
{
    if (record->bare) {
        AUTO_FREE void *blank = memcpy(xcalloc(1, record->size), value, record->size);
        for (EACH_FIELD(row, record))
            if (row->presence != INTERNAL &&
                decode_field(decoder, row, memcpy(value, blank, record->size), json) == 0)
                return 0;
        return -1;
    }
    for (size_t i = 0; record->tuple && i < record->count; i++)
        if (decode_field(decoder, &record->fields[i], value, list_item(json, i)) < 0)
            return within(decoder, arena_format(decoder->arena, "[%zu]", i));
    if (record->tuple)
        return 0;
    if (!is_map(json))
        return REFUSE(decoder, "must be an object");
    if (decoder->exactly && refuse_unknown_keys(decoder, record, json) < 0)
        return -1;
    return decode_members(decoder, record, value, json);
}

int decode_record(const struct record *record, void *value, json_object *json, bool exactly,
                  struct arena *arena, struct error *err)
{
    struct decoder decoder = {arena, exactly, "", ""};
    if (decode_value(&decoder, record, blank_record(record, value), json) == 0)
        return 0;
    return error_set(err, ERROR_INVALID, "%s %s", *decoder.path ? decoder.path : record->name,
                     decoder.fault);
}

int decode_one_field(const struct record *record, void *value, const char *key, json_object *json,
                     struct arena *arena, struct error *err)
{
    struct decoder decoder = {arena, true, "", ""};
    bool found = false;
    for (EACH_FIELD(row, record)) {
        if (!string_equals(field_key(row), key))
            continue;
        found = true;
        if (decode_field(&decoder, row, value, json) < 0 && within(&decoder, key) < 0)
            return error_set(err, ERROR_INVALID, "%s %s", decoder.path, decoder.fault);
    }
    return found ? 0 : error_set(err, ERROR_SYSTEM, "a %s has no field %s", record->name, key);
}

int parse_record(const struct record *record, void *value, const char *text, struct arena *arena,
                 struct error *err)
{
    blank_record(record, value);
    AUTO_JSON json_object *json = json_parse(text, text ? strlen(text) : 0, err);
    return json ? decode_record(record, value, json, false, arena, err) : -1;
}
