#include "formats/oneview/oneview.h"

#include "formats/oneview/keys.h"
#include "formats/oneview/source.h"
#include "formats/oneview/translation.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

/* ---- Telling ONE View's forms from each other and from everything else ----
 * The first line that shows a form decides. A campaign file can hold any text, but only below or
 * beside one of its own keys, so such a key ends the search. */

#define BLANKS " \t\xc2\xa0"

struct leading_word {
    char text[64];
    const char *after; /* the first byte beyond it that is no blank */
};

static struct leading_word read_word(const char *at)
{
    struct leading_word word = {0};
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

enum source_form oneview_form(const char *text, const char **start)
{
    bool in_object = false;
    *start = NULL;
    for (const char *at = text; *(at += strspn(at, BLANKS "\n"));) {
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

bool oneview_recognizes(const struct import *import)
{
    return oneview_form(import->bytes, &(const char *){NULL}) != FORM_NONE;
}

/* ---- Reading ---- */

static json_object *read_columns(struct source *source)
{
    const char *start = NULL;
    enum source_form form = oneview_form(source->text.data, &start);
    if (form == FORM_MARKDOWN)
        return source_read_markdown(source);
    if (form == FORM_TABBED)
        return source_read_tabbed(source);
    if (form == FORM_HTML)
        return source_read_html(source, start);
    json_object *settings =
        form == FORM_JSON ? source_read_json(source, start) : source_read_lua(source);
    json_object *columns = settings ? json_object_new_array() : NULL;
    if (settings)
        list_add(columns, settings);
    return columns;
}

bool oneview_takes_override(const char *assignment)
{
    AUTO_FREE char *key = xstrndup(assignment, strcspn(assignment, "="));
    return strchr(assignment, '=') && oneview_key_known(key) && !strchr(key, '.') &&
           !schema_member(&campaign_schema, key);
}

/* The name under which the file has this key, which may be an old one; or NULL. */
static const char *name_in_file(json_object *settings, const char *name)
{
    const struct oneview_key *key = oneview_key_find(name, false);
    json_object_object_foreach (settings, written, value) {
        (void)value;
        if (key && oneview_key_find(written, false) == key)
            return written;
    }
    return NULL;
}

static void override(json_object *settings, const char *key, const char *value, const char *place)
{
    const char *written = name_in_file(settings, key);
    AUTO_FREE char *name = xstrdup(written ? written : key);
    if (*value)
        put(settings, name, document_placed(json_object_new_string(value), place));
    else
        json_object_object_del(settings, name);
}

/* As ONE View's own command line adds to its file. */
static void apply_options(const struct import *import, json_object *settings)
{
    for (size_t i = 0; i < list_length(import->overrides); i++) {
        const char *assignment = document_text(list_item(import->overrides, i));
        AUTO_FREE char *key = xstrndup(assignment, strcspn(assignment, "="));
        AUTO_FREE char *place = xformat("--set %.200s", assignment);
        if (oneview_takes_override(assignment))
            override(settings, key, assignment + strlen(key) + 1, place);
    }
    const char *written = name_in_file(settings, "executable");
    if (import->program && (!written || setting_is_empty(field(settings, written))))
        override(settings, "executable", import->program, "--program");
}

json_object *oneview_read(const struct import *import, struct error *err)
{
    AUTO_ARENA struct arena arena = {0};
    struct source source = {import, &arena, .err = err};
    text_append_bytes(&source.text, import->bytes, import->length);
    AUTO_JSON json_object *columns = read_columns(&source);
    text_free(&source.text);
    if (!columns)
        return NULL;
    for (size_t i = 0; i < list_length(columns); i++)
        apply_options(import, list_item(columns, i));
    AUTO_JSON json_object *documents = json_object_new_array();
    struct translation translation = {import, &arena, documents, .err = err};
    json_object *document = campaign_assemble(runs_gather(&translation, columns));
    table_free(&translation.noted);
    arena_free(&translation.scratch);
    return document;
}
