/* preset_merge.c - lay a definition over its preset. */
#include "core/definition/preset.h"

#include "campaign/files.h"
#include "core/definition/definition.h"
#include "core/definition/document.h"
#include "core/syntax/pattern.h"

/* ---- Where the output goes ---- */

/* The last that starts a program of the preset's, or else the only one. */
static struct invocation find_invocation(json_object *preset, struct invocations all)
{
    struct invocation found = all.count == 1 ? all.items[0] : (struct invocation){0};
    FOR_EACH (invocation, all)
        for (struct branch each = {0}; document_next(field(preset, "programs"), &each);)
            if (invocation_starts(invocation, document_text(each.node)))
                found = *invocation;
    return found;
}

/* What the rules search. A blank within a word becomes the wildcard for it. */
static char *spell(const struct invocation *invocation)
{
    struct text line = {0};
    FOR_EACH (word, invocation->words) {
        if (line.length)
            text_append_char(&line, ' ');
        bool in_placeholder = false;
        for (const char *at = *word; *at; at++) {
            in_placeholder = string_starts(at, "{{") || (in_placeholder && *at != '}');
            if (*at != ' ' || !in_placeholder)
                text_append_char(&line, (char)(*at == ' ' ? '?' : *at));
        }
    }
    if (invocation->output)
        text_printf(&line, " > %s", invocation->output);
    return text_take(&line);
}

/* NULL if the rule does not apply. */
static char *apply_rule(json_object *rule, const char *line)
{
    const char *from = field_text(rule, "from");
    if (!field(rule, "when"))
        return xstrdup(from);
    struct pattern *pattern = pattern_compile(field_text(rule, "when"), IGNORED);
    struct pattern_match match;
    bool applies =
        pattern && pattern_next(pattern, line, strlen(line), &(size_t){0}, &match, IGNORED) > 0;
    pattern_destroy(pattern);
    if (!applies)
        return NULL;
    const char *mark = strstr(from, "$1");
    return mark ? xformat("%.*s%.*s%s", (int)(mark - from), from, (int)match.length, match.text,
                          mark + strlen("$1"))
                : xstrdup(from);
}

/* A new node for `from`, or NULL for the standard output. */
static json_object *locate_output(json_object *definition, json_object *preset)
{
    if (document_at(definition, "preset.from"))
        return json_object_get(document_at(definition, "preset.from"));
    AUTO_ARENA struct arena arena = {0};
    struct invocation invocation =
        find_invocation(preset, definition_invocations(definition, &arena));
    const char *line = arena_keep(&arena, spell(&invocation));
    const char *file = NULL;
    for (struct branch rule = {0}; !file && document_next(field(preset, "output"), &rule);)
        file = arena_keep(&arena, apply_rule(rule.node, line));
    if (!file || string_equals(file, "stdout"))
        file = invocation.output;
    if (!file || path_is_within(file, "/dev"))
        return NULL;
    if (invocation.directory && !string_equals(file, "stderr") &&
        !string_starts(file, "{{run_dir}}"))
        file = arena_keep(&arena, path_join(invocation.directory, file));
    return placed_text(file, document_place(field(definition, "preset")));
}

/* ---- Merging ---- */

/* A new map with the members of both, of which either may be NULL. */
static json_object *overlay(json_object *under, json_object *over)
{
    json_object *merged =
        document_placed(json_object_new_object(), document_place(over ? over : under));
    for (struct branch each = {0}; document_next(under, &each);)
        put(merged, each.key, json_object_get(each.node));
    for (struct branch each = {0}; document_next(over, &each);)
        put(merged, each.key, json_object_get(each.node));
    return merged;
}

static bool is_left_out(json_object *definition, const char *name)
{
    for (struct branch each = {0}; document_next(document_at(definition, "preset.without"), &each);)
        if (string_equals(document_text(each.node), name))
            return true;
    return false;
}

/* What says how one kind of metric is read would be an error in another. */
static bool is_of_another_kind(json_object *own, json_object *given)
{
    static const char *const kinds[] = {"pattern", "path", "expression"};
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        if (field(own, kinds[i]) && !field(given, kinds[i]))
            return true;
    return false;
}

static json_object *merge_metrics(json_object *definition, json_object *preset, json_object *from)
{
    json_object *own = field(definition, "metrics");
    json_object *merged = overlay(field(preset, "metrics"), own);
    for (struct branch each = {0}; document_next(field(preset, "metrics"), &each);) {
        json_object *changes = field(own, each.key);
        if (is_left_out(definition, each.key) || is_of_another_kind(changes, each.node)) {
            if (!changes)
                json_object_object_del(merged, each.key);
            continue;
        }
        json_object *metric = put(merged, each.key, overlay(each.node, changes));
        if (from && !field(metric, "from") && !field(metric, "expression"))
            put(metric, "from", json_object_get(from));
        if (string_equals(field_text(definition, "primary"), each.key) &&
            !field(changes, "optional"))
            json_object_object_del(metric, "optional");
    }
    return merged;
}

/* `seen` is the definition as the variant `target` sees it, or as it is if there are none. */
static void fill_in(json_object *target, json_object *seen, json_object *preset)
{
    AUTO_JSON json_object *from = locate_output(seen, preset);
    put(target, "metrics", merge_metrics(seen, preset, from));
    if (is_left_out(seen, "expect") || !field(preset, "expect"))
        return;
    json_object *expect =
        put(target, "expect", overlay(field(preset, "expect"), field(seen, "expect")));
    if (from && !field(expect, "in_files"))
        put(expect, "in_files", placed_text("true", document_place(from)));
}

static int check_left_out(json_object *definition, json_object *preset, struct error *err)
{
    AUTO_STRINGS struct strings parts = {0};
    for (struct branch each = {0}; document_next(field(preset, "metrics"), &each);)
        strings_add(&parts, each.key);
    strings_add(&parts, "expect");
    AUTO_FREE char *known = strings_join(&parts, ", ");
    for (struct branch each = {0}; document_next(document_at(definition, "preset.without"), &each);)
        if (!strings_contain(&parts, document_text(each.node)))
            return document_fault(each.node, err,
                                  "preset.without: the preset has no '%.100s'; it has %s",
                                  document_text(each.node), known);
    return 0;
}

json_object *definition_with_preset(json_object *definition, json_object *preset, struct error *err)
{
    if (check_left_out(definition, preset, err) < 0)
        return NULL;
    json_object *merged = overlay(NULL, definition);
    json_object *primary = field(preset, "primary");
    if (primary && !field(merged, "primary") && !is_left_out(definition, document_text(primary)))
        put(merged, "primary", json_object_get(primary));
    if (field(preset, "scaling") && !document_at(definition, "scaling.kind")) {
        json_object *scaling = put(merged, "scaling", overlay(NULL, field(definition, "scaling")));
        put(scaling, "kind", json_object_get(field(preset, "scaling")));
    }
    json_object *variants = field(definition, "variants");
    if (!list_length(variants)) {
        fill_in(merged, definition, preset);
        return merged;
    }
    json_object *filled = put(merged, "variants", document_like(variants));
    for (struct branch each = {0}; document_next(variants, &each);) {
        AUTO_JSON json_object *seen = definition_with_variant(definition, each.node);
        fill_in(list_add(filled, overlay(NULL, each.node)), seen, preset);
    }
    return merged;
}
