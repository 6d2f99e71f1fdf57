#include "campaign/json.h"

#include "campaign/text.h"
#include "campaign/units.h"

#include <limits.h>
#include <math.h>
#include <string.h>

void json_release(json_object **address)
{
    json_object_put(*address);
}

json_object *json_parse(const char *bytes, size_t length, struct error *err)
{
    if (length > INT_MAX) {
        error_set(err, ERROR_INVALID, "the JSON text is too long");
        return NULL;
    }
    json_tokener *tokener = json_tokener_new();
    json_tokener_set_flags(tokener, JSON_TOKENER_STRICT);
    json_object *value = json_tokener_parse_ex(tokener, bytes ? bytes : "", (int)length);
    enum json_tokener_error fault = json_tokener_get_error(tokener);
    size_t end = json_tokener_get_parse_end(tokener);
    json_tokener_free(tokener);
    if (fault == json_tokener_success && end == length && (is_map(value) || is_list(value)))
        return value;
    json_object_put(value);
    error_set(err, ERROR_INVALID, "not a JSON object: %s at byte %zu",
              fault == json_tokener_continue  ? "it is cut short"
              : fault == json_tokener_success ? "unexpected text"
                                              : json_tokener_error_desc(fault),
              end);
    return NULL;
}

const char *json_dump(json_object *value)
{
    return json_object_to_json_string_ext(value,
                                          JSON_C_TO_STRING_PLAIN | JSON_C_TO_STRING_NOSLASHESCAPE);
}

json_object *json_verbatim(const char *dump)
{
    json_object *holder = json_object_new_boolean(false);
    json_object_set_serializer(holder, json_object_userdata_to_json_string, xstrdup(dump),
                               json_object_free_userdata);
    return holder;
}

bool is_list(json_object *value)
{
    return json_object_is_type(value, json_type_array);
}

bool is_map(json_object *value)
{
    return json_object_is_type(value, json_type_object);
}

bool is_text(json_object *value)
{
    return json_object_is_type(value, json_type_string);
}

json_object *field(json_object *object, const char *key)
{
    return is_map(object) ? json_object_object_get(object, key) : NULL;
}

const char *field_text(json_object *object, const char *key)
{
    json_object *value = field(object, key);
    return is_text(value) ? json_object_get_string(value) : NULL;
}

int64_t field_int(json_object *object, const char *key, int64_t fallback)
{
    json_object *value = field(object, key);
    return json_object_is_type(value, json_type_int) ? json_object_get_int64(value) : fallback;
}

double field_number(json_object *object, const char *key)
{
    json_object *value = field(object, key);
    bool numeric =
        json_object_is_type(value, json_type_double) || json_object_is_type(value, json_type_int);
    return numeric ? json_object_get_double(value) : NAN;
}

bool field_bool(json_object *object, const char *key)
{
    json_object *value = field(object, key);
    return json_object_is_type(value, json_type_boolean) && json_object_get_boolean(value);
}

size_t list_length(json_object *list)
{
    return is_list(list) ? json_object_array_length(list) : 0;
}

json_object *list_item(json_object *list, size_t index)
{
    return index < list_length(list) ? json_object_array_get_idx(list, index) : NULL;
}

json_object **list_items(json_object *list)
{
    static json_object *none;
    return list_length(list) ? (json_object **)json_object_get_array(list)->array : &none;
}

const char *list_text(json_object *list, size_t index)
{
    json_object *value = list_item(list, index);
    return is_text(value) ? json_object_get_string(value) : NULL;
}

json_object *put(json_object *object, const char *key, json_object *value)
{
    json_object_object_add(object, key, value);
    return value;
}

json_object *ensure_map(json_object *object, const char *key)
{
    json_object *found = field(object, key);
    return found ? found : put(object, key, json_object_new_object());
}

json_object *list_add(json_object *list, json_object *value)
{
    json_object_array_add(list, value);
    return value;
}

void put_text(json_object *object, const char *key, const char *value)
{
    put(object, key, value ? json_object_new_string(value) : NULL);
}

void put_int(json_object *object, const char *key, int64_t value)
{
    put(object, key, json_object_new_int64(value));
}

void put_number(json_object *object, const char *key, double value)
{
    put(object, key, json_number(value));
}

void put_bool(json_object *object, const char *key, bool value)
{
    put(object, key, json_object_new_boolean(value));
}

void put_from(json_object *object, const char *key, json_object *source)
{
    put(object, key, json_object_get(field(source, key)));
}

json_object *json_number(double value)
{
    return isfinite(value) ? json_object_new_double_s(value, format_number(value).text) : NULL;
}

json_object *warning_add(json_object *warnings, const char *code, const char *format, ...)
{
    char message[1024];
    FORMAT_INTO(message, format);
    json_object *warning = list_add(warnings, json_object_new_object());
    put_text(warning, "code", code);
    put_text(warning, "message", message);
    return warning;
}
