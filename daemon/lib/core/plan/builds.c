#include "core/plan/builds.h"

#include "core/definition/document.h"
#include "core/definition/placeholder.h"

/* Texts that change from run to run fail here, and are not there when the build is. */
static void add_trait(json_object *traits, const char *key, json_object *node, json_object *values)
{
    struct error ignored;
    AUTO_FREE char *text = placeholder_expand(document_text(node), TEXT_SHELL,
                                              &(struct bindings){.values = values}, &ignored);
    if (text)
        put_text(traits, key, text);
}

/* All that could change the product: the same `make` gives another program under another CC. */
static json_object *traits_of(json_object *definition, json_object *values)
{
    static const char *const keys[] = {"build", "setup", "directory"};
    json_object *traits = json_object_new_object();
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        add_trait(traits, keys[i], field(definition, keys[i]), values);
    put_from(traits, "unset", definition);
    json_object *variables = put(traits, "environment", json_object_new_object());
    if (field(definition, "environment")) {
        json_object_object_foreach (field(definition, "environment"), name, node)
            if (!string_starts(name, "OMP_"))
                add_trait(variables, name, node, values);
    }
    return traits;
}

int builds_assign(struct plan *plan, struct configuration *configuration, json_object *known,
                  struct error *err)
{
    json_object *definition = configuration->sweep->definition;
    json_object *values = configuration->point->values;
    json_object *node = field(definition, "build");
    if (!node)
        return 0;
    if (placeholder_used(node, "repetition") || placeholder_used(node, "run_dir"))
        return document_fault(node, err,
                              "build runs once per campaign, so it has no {{repetition}} or "
                              "{{run_dir}}; use before_each");
    put_text(values, "build_dir", "BUILD_DIR");
    AUTO_JSON json_object *traits = traits_of(definition, values);
    if (!field(known, json_dump(traits)))
        put_int(known, json_dump(traits), ++plan->build_count);
    configuration->build = (int)field_int(known, json_dump(traits), 0);
    AUTO_FREE char *directory = build_directory(plan->directory, configuration->build);
    put_text(values, "build_dir", directory);
    return 0;
}

char *build_directory(const char *campaign_directory, int build)
{
    return xformat("%s/builds/%d", campaign_directory, build);
}
