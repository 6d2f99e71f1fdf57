/* anchor.c - make a definition mean the same wherever it is saved. */
#include "core/definition/definition.h"

#include "campaign/files.h"
#include "core/definition/document.h"
#include "core/definition/placeholder.h"

#include <string.h>

static void anchor(json_object *node, const char *base, struct arena *arena,
                   struct warning_list *warnings)
{
    for (size_t i = 0; i < list_length(node); i++)
        anchor(list_item(node, i), base, arena, warnings);
    if (is_map(node)) {
        json_object_object_foreach (node, key, member) {
            (void)key;
            anchor(member, base, arena, warnings);
        }
    }
    const char *path = document_text(node);
    if (!is_text(node) || strchr(path, '\n') || string_starts(path, "{{run_dir}}") ||
        string_starts(path, "{{build_dir}}"))
        return;
    if (string_starts(path, "{{")) {
        add_warning(arena, warnings, "relative", "%s: if %s is a relative path, it started at %s",
                    document_place(node), path, base);
        return;
    }
    AUTO_FREE char *whole = path_join(base, path);
    json_object_set_string(node, whole);
}

static void anchor_paths(json_object *definition, const char *base, struct arena *arena,
                         struct warning_list *warnings)
{
    static const char *const paths[] = {"directory",      "hostfile",   "fingerprint",
                                        "slurm.script",   "stage.link", "stage.copy",
                                        "stage.template", "outputs"};
    for (size_t i = 0; i < COUNT_OF(paths); i++)
        anchor(document_at(definition, paths[i]), base, arena, warnings);
    if (is_list(field(definition, "freeze")))
        anchor(field(definition, "freeze"), base, arena, warnings);
    json_object *variants = field(definition, "variants");
    for (size_t i = 0; i < list_length(variants); i++)
        anchor_paths(list_item(variants, i), base, arena, warnings);
}

void definition_anchor(json_object *definition, const char *base, struct arena *arena,
                       struct warning_list *warnings)
{
    if (!field(definition, "directory"))
        put_text(definition, "directory", ".");
    AUTO_FREE char *escaped = placeholder_escape(base);
    anchor_paths(definition, escaped, arena, warnings);
}
