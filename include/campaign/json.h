/* json.h - json-c with its traps closed: getters check the type and accept NULL, numbers that
 * are not finite are written as null, and parsing is strict. */
#pragma once

#include "campaign/error.h"

#include <json-c/json.h>
#include <stdbool.h>
#include <stdint.h>

/* RHEL 8 has json-c 0.13. */
#if JSON_C_VERSION_NUM < (15 << 8)
#define json_tokener_get_parse_end(tokener) ((size_t)(tokener)->char_offset)
#endif

/* Drops an initialised json_object variable's reference when it leaves its scope. */
#define AUTO_JSON __attribute__((cleanup(json_release)))
void json_release(json_object **address);

/* Parses one object or array, with nothing but white space after it. NULL on failure. */
json_object *json_parse(const char *bytes, size_t length, struct error *err);
/* Lends one line of JSON, valid until the object changes or is dumped again. */
const char *json_dump(json_object *value);

/* An object takes many times the memory of its text, so the items of long lists stay text. */

/* A value that dumps as `dump`, and cannot be read. */
json_object *json_verbatim(const char *dump);

/* Getters lend. What is missing or of another type gives NULL, the fallback, NAN or false. */
json_object *field(json_object *object, const char *key);
const char *field_text(json_object *object, const char *key);
int64_t field_int(json_object *object, const char *key, int64_t fallback);
double field_number(json_object *object, const char *key);
bool field_bool(json_object *object, const char *key);
size_t list_length(json_object *list);
json_object *list_item(json_object *list, size_t index);
const char *list_text(json_object *list, size_t index);
/* `for (EACH_ITEM(item, list))` lends each in turn. The list must not change meanwhile. */
#define EACH_ITEM(item, list)                                                                      \
    json_object *(item) = (list), **item##_at = list_items(item),                                  \
                **item##_end = item##_at + list_length(item);                                      \
    item##_at < item##_end && ((item) = *item##_at, true);                                         \
    item##_at++
json_object **list_items(json_object *list) __attribute__((returns_nonnull));
bool is_list(json_object *value);
bool is_map(json_object *value);
bool is_text(json_object *value);

/* `put` and `list_add` take over the caller's reference, and lend the value back. */
json_object *put(json_object *object, const char *key, json_object *value);
json_object *list_add(json_object *list, json_object *value);
/* Lends the field `key`, which becomes an empty map if it is missing. */
json_object *ensure_map(json_object *object, const char *key);
/* NULL and NAN are written as null. */
void put_text(json_object *object, const char *key, const char *value);
void put_int(json_object *object, const char *key, int64_t value);
void put_number(json_object *object, const char *key, double value);
void put_bool(json_object *object, const char *key, bool value);
/* Shares the field `key` of `source`, or writes null. */
void put_from(json_object *object, const char *key, json_object *source);
/* Prints with the fewest digits that read back as the same double. NULL if not finite. */
json_object *json_number(double value);

/* Appends {"code", "message"} to a list of warnings, and lends the new entry. */
json_object *warning_add(json_object *warnings, const char *code, const char *format, ...)
    PRINTF_LIKE(3);
