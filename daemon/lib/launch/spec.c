#include "launch/spec.h"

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

char *staging_origin(struct texts sources, const char *path)
{
    size_t length = strcspn(path, "/");
    AUTO_FREE char *first = xstrndup(path, length);
    FOR_EACH (source, sources)
        if (string_equals(path_basename(*source), first))
            return xformat("%s%s", *source, path + length);
    return NULL;
}

struct stager {
    struct arena *arena;
    const struct spec *spec;
    const struct placeholders *placeholders;
    struct staging *staging;
    struct error *err;
};

static int read_sources(struct stager stager, struct texts paths, struct texts *sources)
{
    FOR_EACH (path, paths) {
        const char *source = arena_keep(
            stager.arena, spec_path(stager.spec, *path, stager.placeholders, stager.err));
        if (!source)
            return -1;
        const char *name = path_basename(source);
        AUTO_FREE char *other = staging_origin(stager.staging->sources, name);
        if (other)
            return error_set(stager.err, ERROR_INVALID,
                             "%s and %s would both be staged as %s; leave one out", other, source,
                             name);
        *APPEND(stager.arena, sources) = source;
        *APPEND(stager.arena, &stager.staging->sources) = source;
    }
    return 0;
}

static const char *read_inner_path(struct stager stager, const char *key, const char *source)
{
    AUTO_FREE char *path = placeholder_expand(source, TEXT_PLAIN, stager.placeholders, stager.err);
    if (!path)
        return NULL;
    const char *run_dir = stager.placeholders->run_dir;
    AUTO_FREE char *relative =
        path_is_within(path, run_dir) ? xformat(".%s", path + strlen(run_dir)) : NULL;
    char *inner = staging_path("", relative ? relative : path);
    if (!inner)
        error_set(stager.err, ERROR_INVALID,
                  "%s under `%s` is outside the run's directory; give a path relative to it", path,
                  key);
    return arena_keep(stager.arena, inner);
}

static int read_template(struct stager stager, struct named_text file)
{
    struct error *err = stager.err;
    const char *destination = read_inner_path(stager, "template", file.name);
    if (!destination)
        return -1;
    if (!*destination)
        return error_set(err, ERROR_INVALID, "'%s' under `template` names no file", file.name);
    AUTO_FREE char *linked = staging_origin(stager.staging->links, destination);
    if (linked && strchr(destination, '/'))
        return error_set(err, ERROR_INVALID,
                         "the template for %s would be written through a link, into %s; stage "
                         "that directory under `copy`",
                         destination, linked);
    char *text =
        placeholder_expand(file.value ? file.value : "", TEXT_PLAIN, stager.placeholders, err);
    if (!text)
        return error_prefix(err, "the template for %s", destination);
    set_text(stager.arena, &stager.staging->templates, destination, arena_keep(stager.arena, text));
    return 0;
}

int staging_read(struct arena *arena, const struct spec *spec,
                 const struct placeholders *placeholders, struct staging *staging,
                 struct error *err)
{
    struct stager stager = {arena, spec, placeholders, staging, err};
    struct stage stage = spec->stage ? *spec->stage : (struct stage){0};
    *staging = (struct staging){.prunes = stage.keep.items != NULL};
    if (!(staging->start = read_inner_path(stager, "start", stage.start ? stage.start : "")) ||
        read_sources(stager, stage.link, &staging->links) < 0 ||
        read_sources(stager, stage.copy, &staging->copies) < 0)
        return -1;
    FOR_EACH (file, stage.templates)
        if (read_template(stager, *file) < 0)
            return -1;
    FOR_EACH (source, stage.keep)
        if (!(*APPEND(arena, &staging->keep) = read_inner_path(stager, "keep", *source)))
            return -1;
    return 0;
}
