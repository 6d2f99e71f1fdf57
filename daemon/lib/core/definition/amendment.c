#include "core/definition/amendment.h"

#include "campaign/table.h"
#include "core/definition/document.h"
#include "core/definition/schema.h"

static const char *const reading_keys[] = {"preset", "metrics", "primary", "expect"};
/* A file may differ in these, which are left as they are. */
static const char *const labels[] = {"name", "description", "tags", "version"};

#define FOR_EACH_READING_KEY(key)                                                                  \
    for (const char *const *(key) = reading_keys; (key) < reading_keys + COUNT_OF(reading_keys);   \
         (key)++)

#define name_of(variant) document_text(field(variant, "name"))

/* A new map from their names to the definition's variants. */
static json_object *variants_of(json_object *definition)
{
    json_object *map = json_object_new_object();
    for (EACH_ITEM(variant, field(definition, "variants")))
        put(map, name_of(variant), json_object_get(variant));
    return map;
}

/* ---- What runs ---- */

/* One key, in the definitions that are compared. */
struct versions {
    json_object *given, *stored, *written;
    bool knows_written;
    bool may_lack; /* a key that is not given stays */
    bool is_file;
};

static struct versions versions_below(struct versions at, const char *key)
{
    at.given = field(at.given, key);
    at.stored = field(at.stored, key);
    at.written = field(at.written, key);
    return at;
}

#define AUTO_VERSIONS __attribute__((cleanup(versions_release)))
static void versions_release(struct versions *versions)
{
    json_object_put(versions->given);
    json_object_put(versions->stored);
    json_object_put(versions->written);
}

/* Below these, each variant is a key. */
static struct versions versions_of_variants(struct versions at)
{
    at.given = variants_of(at.given);
    at.stored = variants_of(at.stored);
    at.written = variants_of(at.written);
    return at;
}

static bool is_among(json_object *some, json_object *all)
{
    AUTO_TABLE struct text_set known = {0};
    for (EACH_ITEM(item, all))
        set_add(&known, json_dump(item));
    for (EACH_ITEM(item, some))
        if (!TABLE_GET(known, json_dump(item)))
            return false;
    return true;
}

static bool is_unchanged(struct versions at, const char *path)
{
    if (json_object_equal(at.given, at.stored) || (!at.given && at.may_lack) ||
        (at.knows_written && json_object_equal(at.given, at.written)))
        return true;
    /* The campaign may have grown by more values than the file has. */
    return at.is_file && strstr(path, "parameters.") && is_list(at.given) && is_list(at.stored) &&
           is_among(at.given, at.stored) && is_among(at.written, at.given);
}

static int refuse(struct versions at, const char *path, struct error *err)
{
    return document_fault(at.given, err,
                          "%.200s: reread changes only metrics, primary, expect, preset, and "
                          "strong or weak scaling; %s, or "
                          "submit a new campaign",
                          path,
                          at.is_file ? "make it what the campaign has, give a file with only those"
                                     : "leave this out");
}

static int compare_definitions(struct versions at, const char *path, struct error *err);

static int compare_variants(struct versions at, struct error *err)
{
    if (is_unchanged(versions_below(at, "variants"), "variants"))
        return 0;
    AUTO_VERSIONS struct versions variants = versions_of_variants(at);
    json_object *const sides[] = {variants.given, variants.stored};
    for (size_t i = 0; i < COUNT_OF(sides); i++) {
        for (struct branch each = {0}; document_next(sides[i], &each);) {
            AUTO_FREE char *path = schema_path("variants", each.key);
            struct versions own = versions_below(variants, each.key);
            if (own.given && own.stored && compare_definitions(own, path, err) < 0)
                return -1;
            if (!(own.given && own.stored) && !is_unchanged(own, path) &&
                !(own.given && own.written))
                return refuse(own, path, err);
        }
    }
    return 0;
}

static int compare_key(struct versions at, const char *path, struct error *err)
{
    if (is_unchanged(at, path))
        return 0;
    if (!is_map(at.given) || !is_map(at.stored))
        return refuse(at, path, err);
    json_object *const sides[] = {at.given, at.stored};
    for (size_t i = 0; i < COUNT_OF(sides); i++) {
        for (struct branch each = {0}; document_next(sides[i], &each);) {
            AUTO_FREE char *below = schema_path(path, each.key);
            if (compare_key(versions_below(at, each.key), below, err) < 0)
                return -1;
        }
    }
    return 0;
}

/* Strong and weak scaling have the same runs and references. */
static int compare_scaling(struct versions at, const char *path, struct error *err)
{
    for (const struct schema *key = schema_at("scaling")->members; key->name; key++) {
        AUTO_FREE char *below = schema_path(path, key->name);
        struct versions own = versions_below(at, key->name);
        bool is_free = string_equals(key->name, "kind") &&
                       !string_equals(document_text(own.given), "none") &&
                       !string_equals(document_text(own.stored), "none");
        if (!is_free && compare_key(own, below, err) < 0)
            return -1;
    }
    return 0;
}

static int compare_definitions(struct versions at, const char *path, struct error *err)
{
    for (const struct schema *key = campaign_schema.members; key->name; key++) {
        AUTO_FREE char *below = schema_path(path, key->name);
        if (string_index(key->name, reading_keys, COUNT_OF(reading_keys)) >= 0 ||
            (at.is_file && string_index(key->name, labels, COUNT_OF(labels)) >= 0))
            continue;
        struct versions own = versions_below(at, key->name);
        if ((string_equals(key->name, "variants")  ? compare_variants(at, err)
             : string_equals(key->name, "scaling") ? compare_scaling(own, below, err)
                                                   : compare_key(own, below, err)) < 0)
            return -1;
    }
    return 0;
}

int amendment_check(json_object *before, json_object *amended, struct error *err)
{
    return compare_definitions((struct versions){.given = amended, .stored = before}, "", err);
}

/* ---- How it is read ---- */

/* What the submission's --set has added is in no file, so a file that lacks it does not take it
 * away. */
static bool was_added(struct versions at)
{
    return at.knows_written && at.stored && !at.written;
}

static void take_reading(json_object *target, struct versions at)
{
    FOR_EACH_READING_KEY(key)
    {
        struct versions own = versions_below(at, *key);
        if (own.given)
            put(target, *key, document_copy(own.given));
        else if (!at.may_lack && !was_added(own))
            json_object_object_del(target, *key);
    }
    struct versions metrics = versions_below(at, "metrics");
    for (struct branch each = {0}; document_next(metrics.stored, &each);)
        if (was_added(versions_below(metrics, each.key)) && !field(metrics.given, each.key))
            put(ensure_map(target, "metrics"), each.key, document_copy(each.node));
}

/* To or from `none`, it has not changed but may be as it was written. */
static void take_scaling(json_object *target, struct versions at)
{
    struct versions kind = versions_below(versions_below(at, "scaling"), "kind");
    if (string_equals(document_text(kind.given), "none") ||
        string_equals(document_text(kind.stored), "none"))
        return;
    if (kind.given)
        put(ensure_map(target, "scaling"), "kind", document_copy(kind.given));
    else if (kind.stored && !at.may_lack && !was_added(kind))
        json_object_object_del(field(target, "scaling"), "kind");
}

static bool says_what_runs(json_object *definition)
{
    bool says = field(definition, "command") || document_at(definition, "slurm.script");
    for (EACH_ITEM(variant, field(definition, "variants")))
        says = says || says_what_runs(variant);
    return says;
}

json_object *amendment_apply(struct amendment origin, json_object *file, struct error *err)
{
    struct versions at = {.given = file,
                          .stored = origin.stored,
                          .written = origin.written,
                          .knows_written = origin.written,
                          .may_lack = !says_what_runs(file) || !origin.written,
                          .is_file = true};
    if (compare_definitions(at, "", err) < 0)
        return NULL;
    at.may_lack = !says_what_runs(file);
    json_object *amended = document_copy(origin.stored);
    take_reading(amended, at);
    take_scaling(amended, at);
    AUTO_VERSIONS struct versions variants = versions_of_variants(at);
    for (EACH_ITEM(variant, field(amended, "variants")))
        if (field(variants.given, name_of(variant)))
            take_reading(variant, versions_below(variants, name_of(variant)));
    return amended;
}

static void rewrite_key(json_object *target, const char *key, struct versions at)
{
    if (!at.given || (was_added(at) && json_object_equal(at.given, at.stored)))
        json_object_object_del(target, key);
    else
        put(target, key, document_copy(at.given));
}

static void rewrite(json_object *target, struct versions at)
{
    FOR_EACH_READING_KEY(key)
    rewrite_key(target, *key, versions_below(at, *key));
    struct versions metrics = versions_below(at, "metrics");
    for (struct branch each = {0}; field(target, "metrics") && document_next(metrics.given, &each);)
        rewrite_key(field(target, "metrics"), each.key, versions_below(metrics, each.key));
}

json_object *amendment_as_written(struct amendment origin, json_object *amended)
{
    if (!origin.written)
        return NULL;
    json_object *written = document_copy(origin.written);
    struct versions at = {amended, origin.stored, origin.written, .knows_written = true};
    rewrite(written, at);
    AUTO_VERSIONS struct versions variants = versions_of_variants(at);
    for (EACH_ITEM(variant, field(written, "variants")))
        rewrite(variant, versions_below(variants, name_of(variant)));
    return written;
}

/* ---- The record ---- */

struct change_notes {
    struct reading_change_list changes;
    struct arena *arena;
};

static const char *text_of(json_object *node, struct arena *arena)
{
    return node ? arena_text(arena, is_text(node) ? document_text(node) : json_dump(node)) : NULL;
}

static void note_changes(struct change_notes *notes, const char *parent, const char *key,
                         json_object *before, json_object *after)
{
    json_object *was = field(before, key);
    json_object *is = field(after, key);
    if (json_object_equal(was, is))
        return;
    struct arena *arena = notes->arena;
    const char *path = arena_keep(arena, schema_path(parent, key));
    if (!is_map(was) && !is_map(is)) {
        *APPEND(arena, &notes->changes) =
            (struct reading_change){path, text_of(was, arena), text_of(is, arena)};
        return;
    }
    for (struct branch each = {0}; document_next(is, &each);)
        if (each.key)
            note_changes(notes, path, each.key, was, is);
    for (struct branch each = {0}; document_next(was, &each);)
        if (each.key && !field(is, each.key))
            note_changes(notes, path, each.key, was, is);
}

struct reading_change_list amendment_changes(json_object *stored, json_object *amended,
                                             struct arena *arena)
{
    struct change_notes notes = {.arena = arena};
    FOR_EACH_READING_KEY(key)
    note_changes(&notes, "", *key, stored, amended);
    note_changes(&notes, "", "scaling", stored, amended);
    AUTO_JSON json_object *earlier = variants_of(stored);
    for (EACH_ITEM(variant, field(amended, "variants"))) {
        AUTO_FREE char *path = schema_path("variants", name_of(variant));
        FOR_EACH_READING_KEY(key)
        note_changes(&notes, path, *key, field(earlier, name_of(variant)), variant);
    }
    return notes.changes;
}
