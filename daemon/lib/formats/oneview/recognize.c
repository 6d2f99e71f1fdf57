/* recognize.c - tell ONE View's forms from each other and from everything else.
 * The first line that shows a form decides. A campaign file can hold any text, but only below or
 * beside one of its own keys, so such a key ends the search. */
#include "formats/oneview/source.h"

#include "core/definition/schema.h"
#include "formats/oneview/keys.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

#define BLANKS " \t\xc2\xa0"

struct leading_word {
    char text[64];
    const char *after; /* the first byte beyond it that is no blank */
};

static struct leading_word read_word(const char *at)
{
    struct leading_word word = {.after = at};
    size_t length = 0;
    /* Markdown may have a backslash before each _. */
    for (; isalnum((unsigned char)*at) || *at == '_' || *at == '\\'; at++)
        if (*at != '\\' && length + 1 < sizeof word.text)
            word.text[length++] = *at;
    word.after = at + strspn(at, BLANKS);
    return word;
}

static bool is_campaign_key(const char *at)
{
    struct leading_word word = read_word(at + strspn(at, "{\"' \t"));
    return word.after[strspn(word.after, "\"' ")] == ':' &&
           schema_member(&campaign_schema, word.text);
}

/* Whether "config" is the first key, comments aside, of the object that starts at `at`. */
static bool opens_config(const char *at)
{
    const char *after_comma = at + 1;
    for (;;) {
        at = after_comma + strspn(after_comma, " \t\n");
        if (strncasecmp(at, "\"config\"", 8) == 0)
            return true;
        if (!string_starts(at, "\"#") && !string_starts(at, "\"_"))
            return false;
        /* Past the key and its text. */
        for (int quotes = 0; *at && quotes < 4; at++) {
            quotes += *at == '"';
            at += *at == '\\' && at[1];
        }
        after_comma = at + strspn(at, " \t\n,");
    }
}

static bool is_lua(const char *at, size_t length)
{
    static const char *const reaching[] = {"os.", "io.", "require", "dofile", "loadfile"};
    for (size_t i = 0; i < COUNT_OF(reaching); i++)
        if (string_starts(at, reaching[i]) && memchr(at, '(', length))
            return true;
    struct leading_word word = read_word(at);
    /* As in: dataset, run_directory = "data", "<dataset>" */
    if (*word.after == '=' || (*word.after == ',' && memchr(at, '=', length)))
        return oneview_key_known(word.text);
    if (string_equals(word.text, "local") || string_equals(word.text, "function")) {
        struct leading_word next = read_word(word.after);
        return string_equals(next.text, "function") || *next.after == '=' || *next.after == '(';
    }
    if (string_equals(word.text, "while") || string_equals(word.text, "for"))
        return memmem(at, length, " do", 3) && !memmem(at, length, "; do", 4);
    return string_equals(word.text, "repeat") && memmem(at, length, "until ", 6);
}

static bool is_markdown_row(const char *at)
{
    struct leading_word word = read_word(at + 1 + strspn(at + 1, BLANKS "*`"));
    return *at == '|' && word.after[strspn(word.after, BLANKS "*`")] == '|' &&
           oneview_key_known(word.text);
}

/* Keys without a _, such as delay, are words of many other tables. */
static bool is_tabbed_row(const char *at)
{
    struct leading_word word = read_word(at);
    return memchr(at, '\t', (size_t)(word.after - at)) && strchr(word.text, '_') &&
           *word.after != '\n' && oneview_key_known(word.text);
}

/* Looks through one line for a cell that holds a key, and keeps track of the table it is in. */
static bool has_html_key(const char *at, const char *end, const char **table)
{
    for (; (at = memchr(at, '<', (size_t)(end - at))); at++) {
        if (strncasecmp(at, "<table", 6) == 0 || (!*table && strncasecmp(at, "<tr", 3) == 0))
            *table = at;
        if (!*table || (strncasecmp(at, "<td", 3) != 0 && strncasecmp(at, "<th", 3) != 0))
            continue;
        const char *close = at + 1 + strcspn(at + 1, "<>");
        if (*close != '>')
            continue;
        struct leading_word word = read_word(close + 1 + strspn(close + 1, " \t\n"));
        /* Other tables of a report have cells such as Binary and Comments. */
        if (word.after[strspn(word.after, " \t\n")] == '<' && oneview_key_known(word.text) &&
            islower((unsigned char)*word.text))
            return true;
    }
    return false;
}

enum source_form source_recognize(const struct source *source, const char **start)
{
    bool in_object = false;
    *start = NULL;
    for (const char *at = source->text.data; *(at += strspn(at, BLANKS "\n"));) {
        size_t length = strcspn(at, "\n");
        if (*at == '{' && !in_object && opens_config(at)) {
            *start = at;
            return FORM_JSON;
        }
        in_object = in_object || *at == '{';
        if (is_campaign_key(at))
            return FORM_NONE;
        if (is_lua(at, length))
            return FORM_LUA;
        if (is_markdown_row(at))
            return FORM_MARKDOWN;
        if (is_tabbed_row(at))
            return FORM_TABBED;
        if (*at == '<' && has_html_key(at, at + length, start))
            return FORM_HTML;
        at += length;
    }
    return FORM_NONE;
}
