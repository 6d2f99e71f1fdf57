#include "launch/staging.h"

#include "campaign/files.h"
#include "launch/spec.h"

#include <stdlib.h>
#include <string.h>

char *staging_path(const char *start, const char *path)
{
    if (*path == '/')
        return NULL;
    AUTO_FREE char *whole = xformat("%s/%s", start, path);
    AUTO_TEXT struct text plain = {0};
    for (char *rest = whole; rest;) {
        const char *part = strsep(&rest, "/");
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

static int read_sources(json_object *spec, const char *how, const struct bindings *bindings,
                        struct staging *staging, struct strings *sources, struct error *err)
{
    json_object *list = field(field(spec, "stage"), how);
    for (size_t i = 0; i < list_length(list); i++) {
        AUTO_FREE char *source = spec_path(spec, list_text(list, i), bindings, err);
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

static char *read_inner_path(const char *key, const char *source, const struct bindings *bindings,
                             struct error *err)
{
    AUTO_FREE char *path = placeholder_expand(source, TEXT_PLAIN, bindings, err);
    if (!path)
        return NULL;
    bool anchored = bindings->run_dir && path_is_within(path, bindings->run_dir);
    AUTO_FREE char *relative = anchored ? xformat(".%s", path + strlen(bindings->run_dir)) : NULL;
    char *inner = staging_path("", anchored ? relative : path);
    if (!inner)
        error_set(err, ERROR_INVALID,
                  "%s under `%s` is outside the run's directory; give a path "
                  "relative to it",
                  path, key);
    return inner;
}

static int read_template(const char *name, const char *source, const struct bindings *bindings,
                         struct staging *staging, struct error *err)
{
    AUTO_FREE char *destination = read_inner_path("template", name, bindings, err);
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
    char *text = placeholder_expand(source, TEXT_PLAIN, bindings, err);
    if (!text)
        return error_prefix(err, "the template for %s", destination);
    strings_add(&staging->generated, destination);
    strings_add_owned(&staging->texts, text);
    return 0;
}

static int read_templates(json_object *templates, const struct bindings *bindings,
                          struct staging *staging, struct error *err)
{
    if (!is_map(templates))
        return 0;
    json_object_object_foreach (templates, name, source) {
        if (read_template(name, source ? json_object_get_string(source) : "", bindings, staging,
                          err) < 0)
            return -1;
    }
    return 0;
}

static int read_keep(json_object *patterns, const struct bindings *bindings,
                     struct staging *staging, struct error *err)
{
    staging->prunes = is_list(patterns);
    for (size_t i = 0; i < list_length(patterns); i++) {
        const char *source = list_text(patterns, i);
        char *pattern = read_inner_path("keep", source ? source : "", bindings, err);
        if (!pattern)
            return -1;
        strings_add_owned(&staging->keep, pattern);
    }
    return 0;
}

int staging_read(json_object *spec, const struct bindings *bindings, struct staging *staging,
                 struct error *err)
{
    *staging = (struct staging){0};
    json_object *stage = field(spec, "stage");
    const char *start = field_text(stage, "start");
    if (!(staging->start = read_inner_path("start", start ? start : "", bindings, err)) ||
        read_sources(spec, "link", bindings, staging, &staging->links, err) < 0 ||
        read_sources(spec, "copy", bindings, staging, &staging->copies, err) < 0 ||
        read_templates(field(stage, "template"), bindings, staging, err) < 0)
        return -1;
    return read_keep(field(stage, "keep"), bindings, staging, err);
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
