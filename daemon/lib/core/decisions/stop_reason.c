#include "core/decisions/stop_reason.h"

#include "core/decisions/clues.h"
#include "core/decisions/remedy.h"
#include "core/definition/definition.h"
#include "core/definition/placeholder.h"
#include "core/syntax/shell.h"

#include <ctype.h>

/* A wrong program misses every metric of a preset, and a few of those tell as much as all. */
enum { MISSES_SHOWN = 4 };

static void tell_summary(struct text *text, const struct stop *stop, const struct sought *first)
{
    text_printf(text, "it %s after run %lld, as ", stop->has_ended ? "stopped" : "is stopping",
                (long long)stop->run);
    if (first && first->kind != SOUGHT_OUTPUT)
        text_printf(text, "metric %s has never given a value",
                    first->metric ? first->metric->name : stop->spec->primary);
    else
        text_append(text, "an expected output has never been printed");
    if (!stop->has_ended)
        text_append(text, "; it goes on if a run in progress shows otherwise");
}

static void tell_miss(struct text *text, const struct stop *stop, const struct miss *miss)
{
    AUTO_FREE char *cause =
        xformat("In run %lld (%s), %s", (long long)stop->run, stop->spec->name, miss->cause);
    text_append(text, "\n");
    text_append_visible(text, cause, strlen(cause));
    clues_tell(text, &miss->nearest);
}

/* ---- The command ---- */

static char *key_for(const struct stop *stop, const char *key)
{
    return remedy_key(stop->revision->definition, stop->spec->variant, key);
}

/* The parameter whose value is the word or number at this place of a file's name, or NULL. Of a
 * `from` that names a file, only those that it has count. */
static const char *parameter_at(const struct spec *spec, const char *from, const char *name,
                                const char *at)
{
    FOR_EACH (parameter, spec->parameters) {
        const char *value = text_named(spec->values, parameter->name);
        if (!value || !*value || !string_starts(at, value) ||
            (from && !text_uses(from, parameter->name)))
            continue;
        int (*is_alike)(int) = isdigit((unsigned char)*value) ? isdigit : isalnum;
        if ((at == name || !is_alike((unsigned char)at[-1])) &&
            !is_alike((unsigned char)at[strlen(value)]))
            return parameter->name;
    }
    return NULL;
}

/* What `from` can become, or NULL. The caller frees it. */
static char *better_source(const struct stop *stop, const struct metric_definition *metric,
                           const struct miss *miss)
{
    const char *source = miss->nearest.source;
    const char *from = miss->no_file ? metric->from : NULL;
    if (string_equals(source, "stdout") || string_equals(source, "stderr"))
        return miss->nearest.matches ? xstrdup(source) : NULL;
    if (!source || (from ? strpbrk(from, "*?") != NULL : !miss->nearest.matches))
        return NULL;
    AUTO_TEXT struct text visible = {0};
    text_append_visible(&visible, source, strlen(source));
    if (!string_equals(visible.data, source) || strpbrk(source, "[{*?"))
        return NULL;
    /* A run's own file is no name for one that varies. */
    AUTO_TEXT struct text general = {0};
    for (const char *at = source; *at;) {
        const char *parameter = parameter_at(stop->spec, from, source, at);
        if (parameter)
            text_printf(&general, "{{%s}}", parameter);
        else
            text_printf(&general, "%c", *at);
        at += parameter ? strlen(text_named(stop->spec->values, parameter)) : 1;
    }
    return from && strchr(from, '{') && !strchr(text_string(&general), '{') ? NULL
                                                                            : text_take(&general);
}

/* The preset's metrics all read one place, which one key names. */
static char *key_of_source(const struct stop *stop, const char *metric)
{
    const char *source = stop->revision->definition;
    AUTO_JSON json_object *definition = json_parse(source, strlen(source), IGNORED);
    json_object *own = field(field(definition, "metrics"), metric);
    AUTO_FREE char *general = xformat("metrics.%s", metric);
    AUTO_FREE char *key = key_for(stop, general);
    bool is_presets = field(definition, "preset") && !list_length(field(definition, "variants")) &&
                      !field(own, "pattern") && !field(own, "path") && !field(own, "from");
    return is_presets ? xstrdup("preset.from") : xformat("%s.from", key);
}

static char *metric_assignment(const struct stop *stop, const struct metric_definition *metric,
                               const struct miss *miss)
{
    AUTO_FREE char *general = xformat("metrics.%s", metric->name);
    AUTO_FREE char *key = key_for(stop, general);
    AUTO_FREE char *source = better_source(stop, metric, miss);
    if (source || miss->no_file) {
        AUTO_FREE char *place = key_of_source(stop, metric->name);
        return xformat("%s=%s", place, source ? source : metric->from);
    }
    if (metric->expression)
        return xformat("%s.expression=%s", key, metric->expression);
    if (metric->path)
        return xformat("%s.path=%s", key, metric->path);
    /* A value that starts with a bracket would be read as a list. */
    return xformat("%s.pattern=%s%s", key, *metric->pattern == '[' ? "(?:)" : "", metric->pattern);
}

static char *expect_assignment(const struct stop *stop)
{
    struct text assignment = {0};
    AUTO_FREE char *key = key_for(stop, "expect.output");
    struct texts patterns = stop->spec->expect.output;
    text_printf(&assignment, "%s=", key);
    if (patterns.count == 1 && !strchr("[{", *patterns.items[0])) {
        text_append(&assignment, patterns.items[0]);
        return text_take(&assignment);
    }
    AUTO_JSON json_object *list = json_object_new_array();
    FOR_EACH (pattern, patterns)
        list_add(list, json_object_new_string(*pattern));
    text_append(&assignment, json_dump(list));
    return text_take(&assignment);
}

static void tell_commands(struct text *text, const struct stop *stop,
                          const struct strings *assignments, bool is_corrected)
{
    long long id = stop->campaign;
    text_printf(text, "\n%sead the stored output again, which costs no run, and go on:",
                is_corrected ? "R" : "Correct what follows --set. Then r");
    text_printf(text, "\n  campaignctl reread %lld", id);
    for (size_t i = 0; i < assignments->count; i++) {
        text_append(text, " --set ");
        shell_quote(text, assignments->items[i]);
    }
    text_printf(text, "\n  campaignctl retry %lld", id);
    text_append(text, "\nThe corrected campaign file may stand in place of --set.");
    text_append(text,
                "\nIf this configuration truly has no such output, retry alone goes past it.");
}

char *stop_reason(const struct stop *stop)
{
    AUTO_ARENA struct arena arena = {0};
    AUTO_STRINGS struct strings assignments = {0};
    struct sought_list all = sought_by(stop->spec, &arena);
    struct text text = {0};
    bool is_corrected = true;
    bool is_elsewhere = false;
    tell_summary(&text, stop, FIND(all, stop->misses.items[0].sought));
    for (size_t i = 0; i < stop->misses.count && i < MISSES_SHOWN; i++) {
        const struct miss *miss = &stop->misses.items[i];
        const struct sought *sought = FIND(all, miss->sought);
        /* What is expected in a file that was not found is no further slip. */
        if (sought && sought->kind == SOUGHT_OUTPUT && is_elsewhere)
            continue;
        tell_miss(&text, stop, miss);
        if (!sought)
            continue;
        AUTO_FREE char *assignment = sought->metric ? metric_assignment(stop, sought->metric, miss)
                                     : sought->kind == SOUGHT_OUTPUT
                                         ? expect_assignment(stop)
                                         : xformat("primary=%s", stop->spec->primary);
        if (!strings_contain(&assignments, assignment))
            strings_add(&assignments, assignment);
        AUTO_FREE char *source = sought->metric ? better_source(stop, sought->metric, miss) : NULL;
        is_elsewhere |=
            (miss->no_file && stop->spec->expect.in_files) || string_starts(assignment, "preset.");
        is_corrected &= source && miss->nearest.matches;
    }
    if (stop->misses.count > MISSES_SHOWN)
        text_printf(&text, "\nThe run lacks %zu more.", stop->misses.count - MISSES_SHOWN);
    tell_commands(&text, stop, &assignments, is_corrected);
    return text_take(&text);
}
