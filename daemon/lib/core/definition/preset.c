/* preset.c - a preset's keys, and the choice among presets. */
#include "core/definition/preset.h"

#include "campaign/files.h"
#include "core/definition/document.h"
#include "core/definition/schema.h"
#include "core/syntax/pattern.h"

#include <strings.h>

static const struct schema word = {.type = SCHEMA_LITERAL};
static const struct schema output_keys[] = {
    {"when", .type = SCHEMA_LITERAL},
    {"from", .type = SCHEMA_TEMPLATE, .required = true, .example = "run.log"},
    {0},
};
static const struct schema output_rule = {.type = SCHEMA_RECORD,
                                          .members = output_keys,
                                          .shorthand = "from",
                                          .example = "{when: ' -o (\\S+)', from: $1}"};

static const struct schema checkpoint_keys[] = {
    {"read", .type = SCHEMA_LIST, .item = &output_rule},
    {"written", .type = SCHEMA_LIST, .item = &output_rule},
    {0},
};

static int check_rule(json_object *rule, const char *key, struct error *err)
{
    const char *when = field_text(rule, "when");
    struct pattern *pattern = when ? pattern_compile(when, err) : NULL;
    if (when && !pattern)
        return document_blame(field(rule, "when"), key, err);
    int groups = pattern ? pattern_groups(pattern) : 0;
    pattern_destroy(pattern);
    if (!groups && strstr(field_text(rule, "from"), "$1"))
        return document_fault(rule, err, "%s: `from` has $1, so its `when` needs a group in ( )",
                              key);
    return 0;
}

json_object *preset_normalize(json_object *document, struct error *err)
{
    const struct schema keys[] = {
        {"description", .type = SCHEMA_LITERAL},
        {"aliases", .type = SCHEMA_LIST, .item = &word},
        {"programs", .type = SCHEMA_LIST, .item = &word},
        {"output", .type = SCHEMA_LIST, .item = &output_rule},
        {"within", .type = SCHEMA_LIST, .item = &output_rule},
        {"checkpoint", .type = SCHEMA_RECORD, .members = checkpoint_keys},
        *schema_at("environment"),
        *schema_at("metrics"),
        *schema_at("primary"),
        *schema_at("expect"),
        {"scaling", .type = SCHEMA_LITERAL},
        {0},
    };
    const struct schema schema = {.type = SCHEMA_RECORD, .members = keys};
    if (!is_map(document))
        return document_refuse(document, err, "write each line of a preset as key: value");
    for (struct branch each = {0}; document_next(document, &each);)
        if (!schema_member(&schema, each.key) && schema_member(&campaign_schema, each.key))
            return document_refuse(
                each.node, err, "a preset cannot set %s; move that to the campaign file", each.key);
    AUTO_JSON json_object *preset = schema_normalize_as(&schema, document, err);
    if (!preset)
        return NULL;
    if (!field(preset, "metrics") && !field(preset, "expect"))
        return document_refuse(document, err, "a preset needs metrics or expect");
    const char *scaling = field_text(preset, "scaling");
    if (scaling && !string_equals(scaling, "strong") && !string_equals(scaling, "weak"))
        return document_refuse(field(preset, "scaling"), err,
                               "a preset's scaling is strong or weak");
    FOR_EACH_PART (key, "output within checkpoint.read checkpoint.written", " ")
        for (struct branch rule = {0}; document_next(document_at(preset, key), &rule);)
            if (check_rule(rule.node, key, err) < 0)
                return NULL;
    return json_object_get(preset);
}

bool preset_is_path(const char *name)
{
    return strchr(name, '/') || path_has_extension(name, "yaml yml json");
}

static void add_invocations(json_object *definition, struct arena *arena, struct invocations *all)
{
    json_object *command = field(definition, "command");
    struct named_text_list environment = {0};
    for (struct branch each = {0}; document_next(field(definition, "environment"), &each);)
        set_text(arena, &environment, each.key, document_text(each.node));
    struct invocations found = invocations_read(arena, document_text(command), environment);
    FOR_EACH (invocation, found)
        *APPEND(arena, all) = *invocation;
    struct texts words = {0};
    for (struct branch each = {0}; document_next(command, &each);)
        *APPEND(arena, &words) = document_text(each.node);
    if (words.count)
        *APPEND(arena, all) = (struct invocation){.words = words};
}

struct invocations definition_invocations(json_object *definition, struct arena *arena)
{
    struct invocations all = {0};
    add_invocations(definition, arena, &all);
    for (struct branch each = {0}; document_next(field(definition, "variants"), &each);)
        add_invocations(each.node, arena, &all);
    return all;
}

static bool knows_any(const struct preset *preset, struct invocations invocations,
                      bool (*has)(const struct invocation *invocation, const char *program))
{
    FOR_EACH (invocation, invocations)
        FOR_EACH (program, preset->programs)
            if (has(invocation, *program))
                return true;
    return false;
}

const struct preset *preset_find(const struct preset_catalogue *catalogue, const char *name,
                                 struct invocations invocations, struct error *err)
{
    const struct preset *best = NULL;
    int best_claim = 0;
    AUTO_STRINGS struct strings names = {0};
    FOR_EACH (preset, catalogue->presets) {
        strings_add(&names, preset->name);
        int claim = 0;
        FOR_EACH (alias, preset->aliases)
            claim = claim || strcasecmp(*alias, name) == 0;
        if (strcasecmp(preset->name, name) == 0)
            claim = 2;
        /* A broken one cannot say what it knows, and must not be passed over in silence. */
        if (claim && (preset->error || knows_any(preset, invocations, invocation_mentions)))
            claim += 2;
        if (claim > best_claim) {
            best = preset;
            best_claim = claim;
        }
    }
    if (best)
        return best;
    AUTO_FREE char *known = strings_join(&names, ", ");
    const char *nearest = strings_nearest(&names, name);
    AUTO_FREE char *guess = nearest ? xformat(" did you mean '%s'?", nearest) : NULL;
    error_record(err, ERROR_NOT_FOUND,
                 "there is no preset '%.100s'%s%s The presets are: %.600s. Your own go into %s",
                 name, guess ? ";" : ".", guess ? guess : "", names.count ? known : "none",
                 catalogue->directory);
    return NULL;
}

const struct preset *preset_suggest(const struct preset_catalogue *catalogue,
                                    struct invocations invocations)
{
    FOR_EACH (preset, catalogue->presets)
        if (knows_any(preset, invocations, invocation_starts))
            return preset;
    return NULL;
}
