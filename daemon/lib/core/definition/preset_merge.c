/* preset_merge.c - lay a definition over its preset. */
#include "core/definition/preset.h"

#include "core/definition/definition.h"
#include "core/definition/document.h"
#include "core/definition/preset_files.h"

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
        /* That a build or an input lacks it is no typo of the user's. */
        if (field(each.node, "optional") && !field(metric, "quiet") && !field(changes, "pattern") &&
            !field(changes, "path") && !field(changes, "expression") && !field(changes, "from"))
            put(metric, "quiet", placed_text("true", document_place(each.node)));
    }
    return merged;
}

/* Whether the primary metric is the preset's, and more than its last match. */
static bool primary_combines(json_object *definition, json_object *preset)
{
    const char *primary = field_text(field(definition, "primary") ? definition : preset, "primary");
    AUTO_FREE char *name = primary ? xstrndup(primary, strcspn(primary, ".")) : xstrdup("");
    json_object *given = field(field(preset, "metrics"), name);
    json_object *own = field(field(definition, "metrics"), name);
    if (!given || is_left_out(definition, name) || is_of_another_kind(own, given) ||
        field(own, "from"))
        return false;
    const char *take = field_text(field(own, "take") ? own : given, "take");
    return take && !string_equals(take, "last");
}

static void fill_in_environment(json_object *target, json_object *seen, json_object *preset)
{
    AUTO_JSON json_object *given = overlay(NULL, field(preset, "environment"));
    for (struct branch each = {0}; document_next(field(seen, "unset"), &each);)
        json_object_object_del(given, document_text(each.node));
    if (json_object_object_length(given))
        put(target, "environment", overlay(given, field(seen, "environment")));
}

/* `seen` is the definition as the variant `target` sees it, or as it is if there are none. */
static int fill_in(json_object *target, json_object *seen, json_object *preset, struct error *err)
{
    AUTO_JSON json_object *from = NULL;
    if (preset_locate_output(seen, preset, primary_combines(seen, preset), &from, err) < 0)
        return -1;
    put(target, "metrics", merge_metrics(seen, preset, from));
    fill_in_environment(target, seen, preset);
    json_object *checkpoint =
        field(seen, "checkpoint") ? NULL : preset_locate_checkpoint(seen, preset);
    if (checkpoint)
        put(target, "checkpoint", checkpoint);
    if (is_left_out(seen, "expect") || !field(preset, "expect"))
        return 0;
    json_object *expect =
        put(target, "expect", overlay(field(preset, "expect"), field(seen, "expect")));
    if (from && !field(expect, "in_files"))
        put(expect, "in_files", placed_text("true", document_place(from)));
    return 0;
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
    AUTO_JSON json_object *merged = overlay(NULL, definition);
    json_object *primary = field(preset, "primary");
    if (primary && !field(merged, "primary") && !is_left_out(definition, document_text(primary)))
        put(merged, "primary", json_object_get(primary));
    if (field(preset, "scaling") && !document_at(definition, "scaling.kind")) {
        json_object *scaling = put(merged, "scaling", overlay(NULL, field(definition, "scaling")));
        put(scaling, "kind", json_object_get(field(preset, "scaling")));
    }
    json_object *variants = field(definition, "variants");
    if (!list_length(variants))
        return fill_in(merged, definition, preset, err) < 0 ? NULL : json_object_get(merged);
    json_object *filled = put(merged, "variants", document_like(variants));
    for (struct branch each = {0}; document_next(variants, &each);) {
        AUTO_JSON json_object *seen = definition_with_variant(definition, each.node);
        if (fill_in(list_add(filled, overlay(NULL, each.node)), seen, preset, err) < 0)
            return NULL;
    }
    return json_object_get(merged);
}
