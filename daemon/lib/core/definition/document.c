#include "core/definition/document.h"

#include "core/definition/placeholder.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

json_object *document_placed(json_object *node, const char *place)
{
    json_object_set_userdata(node, xstrdup(place), json_object_free_userdata);
    return node;
}

const char *document_place(json_object *node)
{
    const char *place =
        is_text(node) || is_map(node) || is_list(node) ? json_object_get_userdata(node) : NULL;
    return place ? place : "";
}

json_object *document_copy(json_object *node)
{
    json_object *copy = NULL;
    if (is_map(node)) {
        copy = json_object_new_object();
        json_object_object_foreach (node, key, member)
            put(copy, key, document_copy(member));
    } else if (is_list(node)) {
        copy = json_object_new_array();
        for (size_t i = 0; i < list_length(node); i++)
            list_add(copy, document_copy(list_item(node, i)));
    } else {
        copy = json_object_new_string(document_text(node));
    }
    return document_placed(copy, document_place(node));
}

json_object *document_own(json_object *map, const char *key)
{
    json_object *shared = field(map, key);
    return put(map, key, shared ? document_copy(shared) : json_object_new_object());
}

const char *document_text(json_object *node)
{
    return is_text(node) ? json_object_get_string(node) : "";
}

json_object *document_at(json_object *map, const char *path)
{
    const char *dot = strchr(path, '.');
    if (!dot)
        return *path ? field(map, path) : map;
    AUTO_FREE char *key = xstrndup(path, (size_t)(dot - path));
    return document_at(field(map, key), dot + 1);
}

bool document_uses(json_object *node, const char *name)
{
    if (is_map(node)) {
        json_object_object_foreach (node, key, member) {
            (void)key;
            if (document_uses(member, name))
                return true;
        }
    }
    for (size_t i = 0; i < list_length(node); i++)
        if (document_uses(list_item(node, i), name))
            return true;
    return text_uses(document_text(node), name);
}

void document_record_fault(json_object *node, struct error *err, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(err->message, sizeof err->message, format, arguments);
    va_end(arguments);
    err->kind = ERROR_INVALID;
    document_record_blame(node, NULL, err);
}

void document_record_blame(json_object *node, const char *key, struct error *err)
{
    if (key)
        error_prefix(err, "%s", key);
    if (*document_place(node))
        error_prefix(err, "%s", document_place(node));
}
