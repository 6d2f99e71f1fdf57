#include "core/syntax/selector.h"

#include <stdlib.h>
#include <string.h>

static char *join_terms(const char *variant, const struct strings *names, json_object *values,
                        const char *escaped)
{
    struct text name = {0};
    text_append(&name, variant ? variant : "");
    for (size_t i = 0; i < names->count; i++) {
        text_append(&name, name.length ? "," : "");
        text_append(&name, names->items[i]);
        text_append_char(&name, '=');
        for (const char *at = field_text(values, names->items[i]); at && *at; at++) {
            text_append(&name, strchr(escaped, *at) ? "\\" : "");
            text_append_char(&name, *at);
        }
    }
    text_append(&name, name.length ? "" : "default");
    return text_take(&name);
}

char *configuration_name(const char *variant, const struct strings *names, json_object *values)
{
    return join_terms(variant, names, values, "");
}

static int compare_names(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

char *configuration_key(const char *variant, const struct strings *names, json_object *values)
{
    AUTO_STRINGS struct strings sorted = {0};
    strings_add_all(&sorted, names->items);
    if (sorted.count)
        qsort(sorted.items, sorted.count, sizeof *sorted.items, compare_names);
    return join_terms(variant, &sorted, values, "\\=");
}

static size_t term_name_length(const char *at)
{
    size_t length = strcspn(at, ",= \\");
    return at[length] == '=' ? length : 0;
}

json_object *selector_parse(const char *text)
{
    json_object *selector = json_object_new_object();
    while (*text) {
        size_t name_length = term_name_length(text);
        AUTO_FREE char *name = name_length ? xstrndup(text, name_length) : xstrdup("variant");
        text += name_length ? name_length + 1 : 0;
        /* A value such as 2,2,2 runs on until the next NAME=. */
        size_t length = 0;
        while (text[length] && !(text[length] == ',' && term_name_length(text + length + 1)))
            length++;
        put(selector, name, json_object_new_string_len(text, (int)length));
        text += length + (text[length] == ',');
    }
    return selector;
}

bool selector_matches(json_object *selector, json_object *values)
{
    json_object_object_foreach (selector, name, wanted) {
        if (!string_equals(field_text(values, name), json_object_get_string(wanted)))
            return false;
    }
    return true;
}
