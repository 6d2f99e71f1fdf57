#include "core/syntax/selector.h"

static char *join_terms(const char *variant, struct texts names, struct named_text_list values,
                        const char *escaped)
{
    struct text name = {0};
    text_append(&name, variant ? variant : "");
    FOR_EACH (each, names) {
        text_append(&name, name.length ? "," : "");
        text_append(&name, *each);
        text_append_char(&name, '=');
        for (const char *at = text_named(values, *each); at && *at; at++) {
            text_append(&name, strchr(escaped, *at) ? "\\" : "");
            text_append_char(&name, *at);
        }
    }
    text_append(&name, name.length ? "" : "default");
    return text_take(&name);
}

char *configuration_name(const char *variant, struct texts names, struct named_text_list values)
{
    return join_terms(variant, names, values, "");
}

char *configuration_key(const char *variant, struct texts names, struct named_text_list values)
{
    AUTO_STRINGS struct strings sorted = {0};
    strings_add_all(&sorted, (char **)names.items);
    strings_sort(&sorted);
    return join_terms(variant, texts_of(&sorted), values, "\\=");
}

static size_t term_name_length(const char *at)
{
    size_t length = strcspn(at, ",= \\");
    return at[length] == '=' ? length : 0;
}

struct named_text_list selector_parse(struct arena *arena, const char *text)
{
    struct named_text_list selector = {0};
    while (*text) {
        size_t name_length = term_name_length(text);
        const char *name = name_length ? arena_keep(arena, xstrndup(text, name_length)) : "variant";
        text += name_length ? name_length + 1 : 0;
        /* A value such as 2,2,2 runs on until the next NAME=. */
        size_t length = 0;
        while (text[length] && !(text[length] == ',' && term_name_length(text + length + 1)))
            length++;
        set_text(arena, &selector, name, arena_keep(arena, xstrndup(text, length)));
        text += length + (text[length] == ',');
    }
    return selector;
}

bool selector_matches(struct named_text_list selector, struct named_text_list values)
{
    FOR_EACH (term, selector)
        if (!string_equals(text_named(values, term->name), term->value))
            return false;
    return true;
}
