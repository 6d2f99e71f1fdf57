#include "formats/oneview/translation.h"

#include "campaign/units.h"
#include "core/definition/placeholder.h"
#include "core/syntax/shell.h"

#include <math.h>
#include <string.h>

enum { MOST_WARNINGS = 200, MOST_WRITTEN_MIB = 16, LARGEST_COUNT = 1000000000, LONGEST_TAG = 64 };

void run_refuse(const struct oneview_run *run, json_object *node, const char *format, ...)
{
    struct translation *translation = run->translation;
    if (translation->failed)
        return;
    char message[sizeof translation->err->message];
    FORMAT_INTO(message, format);
    document_fault(node, translation->err, "%s", message);
    translation->failed = true;
}

bool run_would_warn(const struct oneview_run *run, const char *code, const char *topic)
{
    AUTO_FREE char *key = xformat("%s %s", code, topic);
    return !run->translation->failed && !TABLE_GET(run->translation->noted, key);
}

void run_warn(const struct oneview_run *run, json_object *node, const char *code, const char *topic,
              const char *format, ...)
{
    if (!run_would_warn(run, code, topic))
        return;
    char message[900];
    FORMAT_INTO(message, format);
    const struct import *import = run->translation->import;
    set_add(&run->translation->noted, run_format(run, "%s %s", code, topic));
    if (TABLE_COUNT(run->translation->noted) > MOST_WARNINGS)
        run_refuse(run, node, "more than %d settings are not understood; %s", MOST_WARNINGS,
                   message);
    else
        warning_add(import->warnings, code, "%s: %s",
                    *document_place(node) ? document_place(node) : import->file, message);
}

bool run_admit(const struct oneview_run *run, json_object *node, size_t bytes)
{
    run->translation->written += bytes;
    if (run->translation->written > (size_t)MOST_WRITTEN_MIB << 20)
        run_refuse(run, node,
                   "written out for each run, the settings are more than %d MiB; split "
                   "the campaign",
                   MOST_WRITTEN_MIB);
    return !run->translation->failed;
}

bool setting_is_empty(json_object *node)
{
    return !is_map(node) && !list_length(node) && !*document_text(node);
}

json_object *member_as(const struct oneview_run *run, json_object *map, const char *key,
                       json_type type)
{
    static const char *const wanted[] = {[json_type_string] = "one value, not a table",
                                         [json_type_array] = "a list, with no names and no gaps",
                                         [json_type_object] = "a table of names and values"};
    json_object *node = field(map, key);
    if (setting_is_empty(node))
        return NULL;
    if (json_object_is_type(node, type))
        return node;
    run_refuse(run, node, "%s must be %s", key, wanted[type]);
    return NULL;
}

json_object *origin_of(const struct oneview_run *run, const char *key)
{
    return setting(run, key) ? setting(run, key) : run->settings;
}

void setting_refuse(const struct oneview_run *run, const char *key, const char *remedy)
{
    run_refuse(run, setting(run, key), "%s: '%.100s' will not do; use %s", key,
               setting_text(run, key), remedy);
}

int setting_count(const struct oneview_run *run, const char *key, int least, int fallback)
{
    const char *text = setting_text(run, key);
    double number = 0;
    if (parse_real(text, &number) && number == floor(number) && number >= least &&
        number <= LARGEST_COUNT)
        return (int)number;
    if (*text)
        setting_refuse(run, key, run_format(run, "a whole number from %d", least));
    return fallback;
}

void run_remove(struct oneview_run *run, const char *map, const char *key)
{
    json_object_object_del(document_at(run->document, map), key);
    if (!json_object_object_length(document_at(run->document, map)))
        json_object_object_del(run->document, map);
}

/* A path is a list of two: as it is, and as a word for the shell. */
void run_tag_path(struct oneview_run *run, const char *tag, const char *path)
{
    AUTO_TEXT struct text word = {0};
    /* ONE View hands these to a shell, which finds the home directory. */
    if (*path == '$' || *path == '~' || string_starts(path, "{{run_dir}}"))
        text_append(&word, path);
    else
        shell_quote(&word, path);
    json_object *forms = put(run->tags, tag, json_object_new_array());
    list_add(forms, json_object_new_string(path));
    list_add(forms, json_object_new_string(word.data));
}

/* What the tag at `at` stands for, or NULL if it is a shell's <. */
static const char *find_tag(const struct oneview_run *run, const char *at, bool as_word)
{
    const char *close = memchr(at, '>', strnlen(at, LONGEST_TAG));
    if (!close)
        return NULL;
    AUTO_FREE char *name = xstrndup(at + 1, (size_t)(close - at - 1));
    json_object *value = field(run->tags, name);
    return is_list(value) ? list_text(value, as_word) : field_text(run->tags, name);
}

static void append_plain(const struct oneview_run *run, struct text *result, const char *start,
                         const char *end, bool after_tag, bool for_shell)
{
    /* What follows a tag continues its path, and starts none that could be mapped. */
    AUTO_FREE char *piece = xformat("%s%.*s", after_tag ? "x" : "", (int)(end - start), start);
    AUTO_FREE char *mapped = import_map_paths(run->translation->import, piece, for_shell);
    AUTO_FREE char *escaped = placeholder_escape(mapped + (after_tag && *mapped));
    text_append(result, escaped);
}

char *run_text(struct oneview_run *run, json_object *origin, const char *text, bool for_shell)
{
    struct text result = {0};
    const char *plain = text;
    for (const char *at = text; (at = strchr(at, '<')); at++) {
        bool in_quotes = at > text && (at[-1] == '"' || at[-1] == '\'');
        const char *value = find_tag(run, at, for_shell && !in_quotes);
        if (!value || !run_admit(run, origin, strlen(value)))
            continue;
        append_plain(run, &result, plain, at, plain > text, for_shell);
        text_append(&result, value);
        at = strchr(at, '>');
        plain = at + 1;
    }
    append_plain(run, &result, plain, plain + strlen(plain), plain > text, for_shell);
    return run_keep(run, text_take(&result));
}
