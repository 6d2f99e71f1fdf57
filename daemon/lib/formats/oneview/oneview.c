#include "formats/oneview/oneview.h"

#include "core/definition/document.h"
#include "core/definition/schema.h"
#include "formats/oneview/keys.h"
#include "formats/oneview/source.h"
#include "formats/oneview/translation.h"

#include <string.h>

bool oneview_recognizes(const struct import *import)
{
    AUTO_SOURCE struct source source = source_open(import, NULL);
    const char *start = NULL;
    return source_recognize(&source, &start) != FORM_NONE;
}

static json_object *read_columns(const struct import *import, struct error *err)
{
    AUTO_SOURCE struct source source = source_open(import, err);
    const char *start = NULL;
    enum source_form form = source_recognize(&source, &start);
    if (form == FORM_MARKDOWN)
        return source_read_markdown(&source);
    if (form == FORM_TABBED)
        return source_read_tabbed(&source);
    if (form == FORM_HTML)
        return source_read_html(&source, start);
    json_object *settings =
        form == FORM_JSON ? source_read_json(&source, start) : source_read_lua(&source);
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
    AUTO_JSON json_object *columns = read_columns(import, err);
    if (!columns)
        return NULL;
    for (size_t i = 0; i < list_length(columns); i++)
        apply_options(import, list_item(columns, i));
    struct translation translation = {.import = import, .err = err};
    size_t count = 0;
    struct oneview_run *runs = runs_gather(&translation, columns, &count);
    AUTO_FREE char *internal = strings_join(&translation.bookkeeping, ", ");
    if (*internal)
        translation_warn(&translation, NULL, "bookkeeping", "",
                         "ONE View's internal values set nothing, and are left out: %s", internal);
    json_object *document = campaign_assemble(&translation, runs, count);
    runs_free(runs, count);
    table_free(&translation.noted);
    strings_free(&translation.bookkeeping);
    return document;
}
