/* builds.c - find which configurations can share a build. */
#include "core/plan/steps.h"

#include <string.h>

/* Texts that change from run to run fail here, and are not there when the build is. */
static void add_trait(struct text *traits, const char *key, const char *source,
                      struct named_text_list values)
{
    struct error ignored;
    AUTO_FREE char *text =
        placeholder_expand(source, TEXT_SHELL, &(struct placeholders){.values = values}, &ignored);
    if (text)
        text_printf(traits, " %s=%zu:%s", key, strlen(text), text);
}

/* All that could change the product: the same `make` gives another program under another CC. */
static char *traits_of(const struct sweep *sweep, struct named_text_list values)
{
    static const char *const keys[] = {"build", "setup", "directory"};
    struct text traits = {0};
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        add_trait(&traits, keys[i], document_text(sweep_node(sweep, keys[i])), values);
    text_append(&traits, json_dump(sweep_node(sweep, "unset")));
    if (sweep_node(sweep, "environment")) {
        json_object_object_foreach (sweep_node(sweep, "environment"), name, node)
            if (!string_starts(name, "OMP_"))
                add_trait(&traits, name, document_text(node), values);
    }
    return text_take(&traits);
}

int builds_assign(struct plan *plan, struct configuration *configuration, struct counts *known,
                  struct error *err)
{
    const struct sweep *sweep = configuration->sweep;
    struct spec *spec = &configuration->spec;
    const char *text = spec->build.text = field_text(sweep->definition, "build");
    if (!text)
        return 0;
    if (text_uses(text, "repetition") || text_uses(text, "run_dir"))
        return sweep_fault(sweep, "build", err,
                           "build runs once per campaign, so it has no {{repetition}} or "
                           "{{run_dir}}; use before_each");
    set_text(plan->arena, &spec->values, "build_dir", "BUILD_DIR");
    AUTO_FREE char *traits = traits_of(sweep, spec->values);
    if (!TABLE_GET(*known, traits))
        *TABLE_PUT(known, traits) = ++plan->build_count;
    spec->build.id = (int)*TABLE_GET(*known, traits);
    set_text(plan->arena, &spec->values, "build_dir",
             arena_keep(plan->arena, build_directory(plan->directory, spec->build.id)));
    return 0;
}
