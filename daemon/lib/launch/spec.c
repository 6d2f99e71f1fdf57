#include "launch/spec.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct placeholders spec_placeholders(const struct spec *spec, const char *repetition,
                                      const char *run_dir)
{
    return (struct placeholders){spec->values, repetition, run_dir};
}

char *spec_text(const char *text, enum text_kind kind, const struct placeholders *placeholders)
{
    return text ? placeholder_expand(text, kind, placeholders, IGNORED) : NULL;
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

/* ---- Its `stage` ---- */

char *staging_path(const char *start, const char *path)
{
    if (*path == '/')
        return NULL;
    AUTO_FREE char *whole = xformat("%s/%s", start, path);
    AUTO_TEXT struct text plain = {0};
    FOR_EACH_PART (part, whole, "/") {
        if (string_equals(part, "..")) {
            if (!plain.length)
                return NULL;
            const char *slash = strrchr(plain.data, '/');
            text_truncate(&plain, slash ? (size_t)(slash - plain.data) : 0);
        } else if (*part && !string_equals(part, ".")) {
            text_printf(&plain, "%s%s", plain.length ? "/" : "", part);
        }
    }
    return text_take(&plain);
}

char *staging_origin(const struct strings *sources, const char *path)
{
    size_t length = strcspn(path, "/");
    AUTO_FREE char *first = xstrndup(path, length);
    for (size_t i = 0; i < sources->count; i++)
        if (string_equals(path_basename(sources->items[i]), first))
            return xformat("%s%s", sources->items[i], path + length);
    return NULL;
}

static int read_sources(const struct spec *spec, struct texts paths,
                        const struct placeholders *placeholders, struct staging *staging,
                        struct strings *sources, struct error *err)
{
    FOR_EACH (path, paths) {
        AUTO_FREE char *source = spec_path(spec, *path, placeholders, err);
        if (!source)
            return -1;
        const char *name = path_basename(source);
        AUTO_FREE char *other = staging_origin(&staging->sources, name);
        if (other)
            return error_set(err, ERROR_INVALID,
                             "%s and %s would both be staged as %s; leave one out", other, source,
                             name);
        strings_add(sources, source);
        strings_add(&staging->sources, source);
    }
    return 0;
}

static char *read_inner_path(const char *key, const char *source,
                             const struct placeholders *placeholders, struct error *err)
{
    AUTO_FREE char *path = placeholder_expand(source, TEXT_PLAIN, placeholders, err);
    if (!path)
        return NULL;
    bool anchored = placeholders->run_dir && path_is_within(path, placeholders->run_dir);
    AUTO_FREE char *relative =
        anchored ? xformat(".%s", path + strlen(placeholders->run_dir)) : NULL;
    char *inner = staging_path("", anchored ? relative : path);
    if (!inner)
        error_set(err, ERROR_INVALID,
                  "%s under `%s` is outside the run's directory; give a path "
                  "relative to it",
                  path, key);
    return inner;
}

static int read_template(const char *name, const char *source,
                         const struct placeholders *placeholders, struct staging *staging,
                         struct error *err)
{
    AUTO_FREE char *destination = read_inner_path("template", name, placeholders, err);
    if (!destination)
        return -1;
    if (!*destination)
        return error_set(err, ERROR_INVALID, "'%s' under `template` names no file", name);
    AUTO_FREE char *linked = staging_origin(&staging->links, destination);
    if (linked && strchr(destination, '/'))
        return error_set(err, ERROR_INVALID,
                         "the template for %s would be written through a link, into %s; stage "
                         "that directory under `copy`",
                         destination, linked);
    char *text = placeholder_expand(source, TEXT_PLAIN, placeholders, err);
    if (!text)
        return error_prefix(err, "the template for %s", destination);
    strings_add(&staging->generated, destination);
    strings_add_owned(&staging->texts, text);
    return 0;
}

int staging_read(const struct spec *spec, const struct placeholders *placeholders,
                 struct staging *staging, struct error *err)
{
    struct stage stage = spec->stage ? *spec->stage : (struct stage){0};
    *staging = (struct staging){.prunes = stage.keep.items != NULL};
    if (!(staging->start =
              read_inner_path("start", stage.start ? stage.start : "", placeholders, err)) ||
        read_sources(spec, stage.link, placeholders, staging, &staging->links, err) < 0 ||
        read_sources(spec, stage.copy, placeholders, staging, &staging->copies, err) < 0)
        return -1;
    FOR_EACH (file, stage.templates)
        if (read_template(file->name, file->value ? file->value : "", placeholders, staging, err) <
            0)
            return -1;
    FOR_EACH (source, stage.keep) {
        char *pattern = read_inner_path("keep", *source, placeholders, err);
        if (!pattern)
            return -1;
        strings_add_owned(&staging->keep, pattern);
    }
    return 0;
}

void staging_free(struct staging *staging)
{
    strings_free(&staging->links);
    strings_free(&staging->copies);
    strings_free(&staging->sources);
    strings_free(&staging->generated);
    strings_free(&staging->texts);
    strings_free(&staging->keep);
    free(staging->start);
    *staging = (struct staging){0};
}
