#include "launch/staging.h"

#include <stdlib.h>
#include <string.h>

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

static char *origin_among(const struct strings *sources, const char *path)
{
    size_t length = strcspn(path, "/");
    AUTO_FREE char *first = xstrndup(path, length);
    for (size_t i = 0; i < sources->count; i++)
        if (string_equals(path_basename(sources->items[i]), first))
            return xformat("%s%s", sources->items[i], path + length);
    return NULL;
}

char *staging_origin(const struct staging *staging, const char *path)
{
    return origin_among(&staging->sources, path);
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
        AUTO_FREE char *other = staging_origin(staging, name);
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
    AUTO_FREE char *linked = origin_among(&staging->links, destination);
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
