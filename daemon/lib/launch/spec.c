#include "launch/spec.h"

#include "campaign/files.h"

#include <string.h>

int spec_texts(json_object *list, enum text_kind kind, const struct bindings *bindings,
               struct strings *texts, struct error *err)
{
    for (size_t i = 0; i < list_length(list); i++) {
        const char *item = list_text(list, i);
        char *text = placeholder_expand(item ? item : "", kind, bindings, err);
        if (!text)
            return -1;
        strings_add_owned(texts, text);
    }
    return 0;
}

char *spec_path(json_object *spec, const char *path, const struct bindings *bindings,
                struct error *err)
{
    AUTO_FREE char *expanded = placeholder_expand(path ? path : ".", TEXT_PLAIN, bindings, err);
    if (!expanded)
        return NULL;
    /* A preview has only a stand-in for the run's directory, which does not look absolute. */
    bool in_run = bindings->run_dir && string_starts(expanded, bindings->run_dir);
    const char *base = field_text(spec, "base");
    char *joined = in_run ? xformat("%s", expanded) : path_join(base ? base : "/", expanded);
    for (size_t end = strlen(joined); end > 1 && joined[end - 1] == '/'; end--)
        joined[end - 1] = '\0';
    return joined;
}

bool spec_is_per_run(json_object *value)
{
    return placeholder_used(value, "run_dir") || placeholder_used(value, "repetition");
}

int spec_variables(json_object *spec, const struct bindings *bindings, struct strings *variables,
                   struct error *err)
{
    json_object *sources = field(spec, "environment");
    if (!is_map(sources))
        return 0;
    json_object_object_foreach (sources, name, source) {
        if (!bindings->repetition && spec_is_per_run(source))
            continue;
        AUTO_FREE char *value = placeholder_expand(source ? json_object_get_string(source) : "",
                                                   TEXT_PLAIN, bindings, err);
        if (!value)
            return -1;
        environment_set(variables, name, value);
    }
    return 0;
}

const char *spec_build_directory(json_object *spec)
{
    return field(spec, "build") ? field_text(field(spec, "values"), "build_dir") : NULL;
}

bool path_is_within(const char *path, const char *directory)
{
    if (!path || !directory || !string_starts(path, directory))
        return false;
    char next = path[strlen(directory)];
    return !next || next == '/';
}
