#include "launch/spec.h"

#include <string.h>
#include <unistd.h>

struct placeholders spec_placeholders(const struct spec *spec, const char *repetition,
                                      const char *run_dir)
{
    return (struct placeholders){spec->values, repetition, run_dir};
}

int spec_texts(struct texts list, enum text_kind kind, const struct placeholders *placeholders,
               struct strings *texts, struct error *err)
{
    FOR_EACH (item, list) {
        char *text = placeholder_expand(*item, kind, placeholders, err);
        if (!text)
            return -1;
        strings_add_owned(texts, text);
    }
    return 0;
}

char *spec_path(const struct spec *spec, const char *path, const struct placeholders *placeholders,
                struct error *err)
{
    AUTO_FREE char *expanded = placeholder_expand(path ? path : ".", TEXT_PLAIN, placeholders, err);
    if (!expanded)
        return NULL;
    /* A preview has only a stand-in for the run's directory, which does not look absolute. */
    bool in_run = placeholders->run_dir && string_starts(expanded, placeholders->run_dir);
    char *joined = in_run ? xformat("%s", expanded) : path_join(spec->base, expanded);
    for (size_t end = strlen(joined); end > 1 && joined[end - 1] == '/'; end--)
        joined[end - 1] = '\0';
    return joined;
}

static bool is_per_run(const char *text)
{
    return text_uses(text, "run_dir") || text_uses(text, "repetition");
}

char *spec_home(const struct spec *spec, struct error *err)
{
    struct placeholders placeholders = spec_placeholders(spec, NULL, NULL);
    AUTO_FREE char *home =
        spec_path(spec, is_per_run(spec->directory) ? NULL : spec->directory, &placeholders, err);
    if (path_is_within(home, spec_build_directory(spec)) && access(home, F_OK) < 0)
        return spec_path(spec, NULL, &placeholders, err);
    return xstrdup(home);
}

int spec_variables(const struct spec *spec, const struct placeholders *placeholders,
                   struct strings *variables, struct error *err)
{
    FOR_EACH (variable, spec->environment) {
        const char *source = variable->value ? variable->value : "";
        if (!placeholders->repetition && is_per_run(source))
            continue;
        AUTO_FREE char *value = placeholder_expand(source, TEXT_PLAIN, placeholders, err);
        if (!value)
            return -1;
        environment_set(variables, variable->name, value);
    }
    return 0;
}

const char *spec_build_directory(const struct spec *spec)
{
    return spec->build.text ? text_named(spec->values, "build_dir") : NULL;
}
