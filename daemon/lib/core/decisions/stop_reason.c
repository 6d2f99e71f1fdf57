#include "core/decisions/stop_reason.h"

#include "core/decisions/clues.h"
#include "core/definition/definition.h"
#include "core/syntax/shell.h"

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

/* What --set takes to reach the variant's own value, if it has one. */
static char *key_for(const struct stop *stop, const char *key)
{
    const char *source = stop->revision->definition;
    AUTO_JSON json_object *definition = json_parse(source, strlen(source), IGNORED);
    for (EACH_ITEM(variant, field(definition, "variants")))
        if (string_equals(field_text(variant, "name"), stop->spec->variant) &&
            variant_has_own(variant, key))
            return xformat("variants.%s.%s", stop->spec->variant, key);
    return xstrdup(key);
}

/* What `from` can become as it stands, or NULL. A run's own file is no name for one that varies. */
static const char *better_source(const struct metric_definition *metric, const struct miss *miss)
{
    const char *source = miss->nearest.source;
    if (string_equals(source, "stdout") || string_equals(source, "stderr"))
        return miss->nearest.matches ? source : NULL;
    if (!source || !miss->no_file || !metric->from || strpbrk(metric->from, "{*?"))
        return NULL;
    AUTO_TEXT struct text visible = {0};
    text_append_visible(&visible, source, strlen(source));
    return string_equals(visible.data, source) && !strpbrk(source, "[{*?") ? source : NULL;
}

static char *metric_assignment(const struct stop *stop, const struct metric_definition *metric,
                               const struct miss *miss)
{
    AUTO_FREE char *general = xformat("metrics.%s", metric->name);
    AUTO_FREE char *key = key_for(stop, general);
    const char *source = better_source(metric, miss);
    if (source || miss->no_file)
        return xformat("%s.from=%s", key, source ? source : metric->from);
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
    tell_summary(&text, stop, FIND(all, stop->misses.items[0].sought));
    for (size_t i = 0; i < stop->misses.count && i < MISSES_SHOWN; i++) {
        const struct miss *miss = &stop->misses.items[i];
        const struct sought *sought = FIND(all, miss->sought);
        tell_miss(&text, stop, miss);
        if (!sought)
            continue;
        AUTO_FREE char *assignment = sought->metric ? metric_assignment(stop, sought->metric, miss)
                                     : sought->kind == SOUGHT_OUTPUT
                                         ? expect_assignment(stop)
                                         : xformat("primary=%s", stop->spec->primary);
        if (!strings_contain(&assignments, assignment))
            strings_add(&assignments, assignment);
        is_corrected &=
            sought->metric && miss->nearest.matches && better_source(sought->metric, miss);
    }
    if (stop->misses.count > MISSES_SHOWN)
        text_printf(&text, "\nThe run lacks %zu more.", stop->misses.count - MISSES_SHOWN);
    tell_commands(&text, stop, &assignments, is_corrected);
    return text_take(&text);
}
