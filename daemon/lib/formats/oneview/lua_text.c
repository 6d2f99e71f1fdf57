#include "formats/oneview/lua_text.h"

#include "campaign/units.h"
#include "core/definition/document.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

static void write_string(struct text *lua, const char *text)
{
    text_append_char(lua, '"');
    for (; *text; text++) {
        if ((unsigned char)*text < ' ')
            text_printf(lua, "\\%03d", *text);
        else
            text_printf(lua, "%s%c", strchr("\"\\", *text) ? "\\" : "", *text);
    }
    text_append_char(lua, '"');
}

static bool is_number(const char *text)
{
    double number = 0;
    AUTO_FREE char *printed = parse_real(text, &number) ? xformat("%.14g", number) : NULL;
    return string_equals(printed, text);
}

static void write_key(struct text *lua, const char *key)
{
    static const char keywords[] =
        " and break do else elseif end false for function goto if in local nil "
        "not or repeat return then true until while ";
    AUTO_FREE char *spaced = xformat(" %s ", key);
    bool is_name = *key && !isdigit((unsigned char)*key) && !strstr(keywords, spaced);
    for (const char *at = key; *at; at++)
        is_name = is_name && (isalnum((unsigned char)*at) || *at == '_');
    text_append(lua, is_name ? "" : "[");
    if (is_name || is_number(key))
        text_append(lua, key);
    else
        write_string(lua, key);
    text_append(lua, is_name ? " = " : "] = ");
}

static int compare_keys(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

void lua_text_write(struct text *lua, json_object *node)
{
    const char *text = document_text(node);
    if (is_number(text) || string_equals(text, "true") || string_equals(text, "false")) {
        text_append(lua, text);
        return;
    }
    if (is_text(node)) {
        write_string(lua, text);
        return;
    }
    AUTO_STRINGS struct strings keys = {0};
    if (is_map(node)) {
        json_object_object_foreach (node, key, member) {
            (void)member;
            strings_add(&keys, key);
        }
    }
    if (keys.count)
        qsort(keys.items, keys.count, sizeof *keys.items, compare_keys);
    text_append(lua, "{");
    for (size_t i = 0; i < keys.count + list_length(node); i++) {
        text_append(lua, i ? ", " : "");
        if (keys.count)
            write_key(lua, keys.items[i]);
        lua_text_write(lua, keys.count ? field(node, keys.items[i]) : list_item(node, i));
    }
    text_append(lua, "}");
}
