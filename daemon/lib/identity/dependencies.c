#include "identity/dependencies.h"

#include "identity/mirror.h"
#include "identity/walk.h"
#include "launch/functions.h"

#include <stdlib.h>
#include <string.h>

/* A larger directory counts as one input, and no copy is kept of it. */
enum { MOST_FILES_STAGED = 1000 };

static const struct readers readers = {walk_shell, walk_source};

struct placeholders placeholders_of_any_run(const struct spec *spec)
{
    return spec_placeholders(spec, "{{repetition}}", "/{{run_dir}}");
}

/* A script counts in another way for each part that runs it. */
static void begin_part(struct walk *walk, enum walk_part part)
{
    walk->part = part;
    table_free(&walk->visited);
}

static const char *as_literal(const struct walk *walk, const char *text)
{
    return walk_keep(walk, placeholder_escape(text));
}

/* ---- Texts ---- */

/* Returns the text as it takes the detour. */
static const char *follow_text(struct walk *walk, struct shell_scope *scope, const char *source)
{
    bool editable = walk->detour && walk->part != PART_CLEAN_UP;
    AUTO_FREE char *text = spec_text(source, TEXT_SHELL, walk->placeholders);
    const char *changed = text ? walk_shell(walk, scope, text, editable) : NULL;
    return changed ? as_literal(walk, changed) : source;
}

static struct command_source follow_command(struct walk *walk, struct shell_scope *scope,
                                            struct command_source source)
{
    if (!source.words.items)
        return (struct command_source){.text = follow_text(walk, scope, source.text)};
    AUTO_STRINGS struct strings texts = {0};
    spec_texts(source.words, TEXT_PLAIN, walk->placeholders, &texts, IGNORED);
    AUTO_FREE struct word *words = xcalloc(texts.count, sizeof *words);
    for (size_t i = 0; i < texts.count; i++)
        words[i] = (struct word){.value = texts.items[i], .exact = true, .editable = true};
    walk_command(walk, scope, words, texts.count);
    struct command_source edited = {0};
    for (size_t i = 0; walk->detour && i < texts.count; i++)
        *APPEND(&walk->found->arena, &edited.words) =
            as_literal(walk, words[i].replacement ? words[i].replacement : words[i].value);
    return walk->detour ? edited : source;
}

static const char *follow_apart(struct walk *walk, const struct shell_scope *outer,
                                enum walk_part part, const char *source)
{
    AUTO_SCOPE struct shell_scope scope = scope_within(outer);
    begin_part(walk, part);
    return follow_text(walk, &scope, source);
}

/* Before the job, what they set in `scope` stands in for the environment that they will leave. */
static void follow_preparation(struct walk *walk, struct shell_scope *scope)
{
    const struct detour *detour = walk->detour;
    AUTO_SCOPE struct shell_scope own = scope_within(scope);
    own.directory = walk->launch->home;
    walk->detour = NULL;
    walk->part = PART_PREPARATION;
    if (walk->finder->job_script)
        walk_shell(walk, &own, walk->finder->job_script, false);
    functions_list_bound(walk->spec, &walk->deferred);
    follow_text(walk, &own, walk->spec->setup);
    table_free(&walk->deferred);
    walk->detour = detour;
    walk->found->compiles |= walk->spec->build.text != NULL;
    FOR_EACH_VALUE (value, own.variables)
        if (walk->finder->before_job && !text_named(walk->spec->environment, KEY_OF(value)))
            map_set(&scope->variables, KEY_OF(value), *value);
}

static void follow_variable(struct walk *walk, struct shell_scope *scope, const char *assignment)
{
    struct word word = {.value = assignment, .exact = true, .editable = true};
    walk_assignment(walk, scope, &word);
    if (!word.replacement)
        return;
    size_t length = strcspn(assignment, "=");
    set_text(&walk->found->arena, &walk->found->spec.environment,
             walk_keep(walk, xstrndup(assignment, length)),
             as_literal(walk, word.replacement + length + 1));
}

static void follow_environment(struct walk *walk, struct shell_scope *scope)
{
    static const char *const inherited[] = {"LD_LIBRARY_PATH", "PYTHONPATH", "LD_PRELOAD"};
    const struct strings *variables = &walk->launch->variables;
    for (size_t i = 0; i < variables->count; i++)
        follow_variable(walk, scope, variables->items[i]);
    for (size_t i = 0; i < COUNT_OF(inherited); i++) {
        const char *value = scope_get(walk, scope, inherited[i]);
        if (environment_get(variables->items, inherited[i]) ||
            !(walk->detour || (value && string_equals(inherited[i], "LD_PRELOAD"))))
            continue;
        follow_variable(walk, scope, walk_format(walk, "%s=%s", inherited[i], value ? value : ""));
    }
}

static void follow_line(struct walk *walk, const struct shell_scope *outer)
{
    const struct spec *spec = walk->spec;
    AUTO_SCOPE struct shell_scope scope = scope_within(outer);
    struct spec *edited = &walk->found->spec;
    edited->launcher.prefix = follow_text(walk, &scope, spec->launcher.prefix);
    edited->launcher.text = follow_text(walk, &scope, spec->launcher.text);
    edited->wrapper = follow_command(walk, &scope, spec->wrapper);
    walk->found->program = NULL;
    walk->freezes_program = spec->freeze.program == SAID_YES;
    edited->command = follow_command(walk, &scope, spec->command);
    walk->freezes_program = false;
    FOR_EACH (file, walk->launch->staging.templates)
        if (string_starts(file->value, "#!"))
            walk_shell(walk, &scope, file->value, false);
    walk->found->opaque |= launch_may_leave_host(walk->launch);
}

/* ---- Files that the definition names ---- */

static struct dependency *add_path(struct walk *walk, const char *path, enum role role, bool staged)
{
    struct sighting sighting = walk_sight(walk, "/", path);
    if (!sighting.path)
        return NULL;
    /* Its being named here says nothing of how the run reaches it. */
    if (TABLE_GET(walk->found->files, sighting.path))
        return dependencies_put(walk->found,
                                (struct dependency){.path = sighting.path, .role = role});
    if (staged && sighting.kept)
        sighting_divert(walk, &sighting);
    if (!sighting.exists && sighting.file->kind != FILE_DIRECTORY)
        return NULL;
    enum role own = walk_role(walk, &sighting);
    return walk_add(walk, &sighting, role == ROLE_ARGUMENT && role_is_code(own) ? own : role,
                    !staged);
}

/* Appends the path itself, or the files below it. Returns false for a directory that counts as one.
 */
static bool list_files(struct walk *walk, const char *path, size_t most, struct strings *paths)
{
    AUTO_FREE char *tidy = path_tidy("/", path);
    AUTO_FREE char *mark = xformat("%s/", tidy);
    bool is_directory = file_find(walk->finder->files, tidy)->kind == FILE_DIRECTORY ||
                        pin_entry(walk->finder->pins, mark);
    bool listed = is_directory && walk_list(walk, tidy, most, paths);
    if (!listed)
        strings_add(paths, tidy);
    return listed || !is_directory;
}

/* Returns the sources as they take the detour, if there is one. */
static struct texts follow_staged(struct walk *walk, struct texts sources, enum role role)
{
    struct texts edited = {0};
    for (size_t i = 0; i < sources.count; i++) {
        AUTO_STRINGS struct strings paths = {0};
        list_files(walk, sources.items[i], MOST_FILES_STAGED, &paths);
        for (size_t j = 0; j < paths.count; j++)
            if (role == ROLE_INPUT || string_equals(paths.items[j], sources.items[i]) ||
                !walk_is_result(walk, paths.items[j], NULL))
                add_path(walk, paths.items[j], role, true);
        if (!walk->detour)
            continue;
        struct sighting source = walk_sight(walk, "/", sources.items[i]);
        if (source.path && (source.kept || mirror_has_directory(walk->detour->root, source.path)))
            sighting_divert(walk, &source);
        *APPEND(&walk->found->arena, &edited) =
            as_literal(walk, source.path ? source.seen : sources.items[i]);
    }
    return edited;
}

static void follow_declared(struct walk *walk)
{
    const struct launch *launch = walk->launch;
    struct texts copies = follow_staged(walk, launch->staging.copies, ROLE_INPUT);
    struct texts links = follow_staged(walk, launch->staging.links, ROLE_ARGUMENT);
    if (walk->detour && walk->spec->stage) {
        walk->found->spec.stage->copy = copies;
        walk->found->spec.stage->link = links;
    }
    if (launch->hostfile)
        add_path(walk, launch->hostfile, ROLE_INPUT, false);
    FOR_EACH (named, walk->spec->script_inputs) {
        struct dependency *dependency = add_path(walk, *named, ROLE_INPUT, false);
        /* The job script has read the original by now. */
        if (!dependency)
            continue;
        dependency->is_prepared = true;
        dependency->copied = dependency->guessed = false;
    }
    FOR_EACH (named, walk->spec->freeze.paths) {
        AUTO_STRINGS struct strings paths = {0};
        bool whole = list_files(walk, *named, MOST_FILES_FROZEN, &paths);
        for (size_t j = 0; j < paths.count; j++) {
            struct dependency *dependency = add_path(walk, paths.items[j], ROLE_ARGUMENT, false);
            if (dependency)
                dependency->frozen = true;
            if (dependency && !whole)
                dependency->partial = true;
        }
    }
    /* A directory counts whole, so that a new file is a change; and by its files, which remain
     * inputs if the runs write beside them. */
    FOR_EACH (named, walk->spec->fingerprint) {
        AUTO_STRINGS struct strings paths = {0};
        list_files(walk, *named, MOST_FILES_STAGED, &paths);
        strings_add(&paths, *named);
        FOR_EACH (path, paths)
            add_path(walk, *path, ROLE_FINGERPRINT, false);
    }
}

static void follow_observed(struct walk *walk, const struct shell_scope *scope)
{
    walk->observes = true;
    FOR_EACH (path, walk->finder->observed) {
        struct sighting sighting = walk_sight(walk, "/", *path);
        if (sighting.exists && role_is_code(walk_role(walk, &sighting)))
            walk_code(walk, scope, &sighting, true);
    }
    walk->observes = false;
}

/* ---- Outputs ---- */

/* What `setup` writes is an output too, unless it is code: that is the same in every job. */
static void mark_outputs(const struct spec *spec, struct dependencies *found,
                         struct text_set prepared)
{
    FOR_EACH_VALUE (dependency, found->files)
        if (TABLE_GET(found->written, dependency->path) ||
            (TABLE_GET(prepared, dependency->path) && !role_is_code(dependency->role) &&
             dependency->role != ROLE_FINGERPRINT))
            dependency->role = ROLE_OUTPUT;
    FOR_EACH (named, spec->outputs) {
        AUTO_FREE char *output = path_tidy("/", *named);
        FOR_EACH_VALUE (dependency, found->files)
            if (path_is_within(dependency->path, output))
                dependency->role = ROLE_OUTPUT;
    }
}

/* What each run compiles for itself is known by its sources. */
static void mark_products(struct finder *finder, const struct spec *spec,
                          struct dependencies *found)
{
    FOR_EACH_VALUE (dependency, found->files) {
        const struct file *file = file_find(finder->files, dependency->path);
        if (file->kind == FILE_BINARY && file->own &&
            !path_is_within(file->path, spec_build_directory(spec)))
            dependency->role = ROLE_OUTPUT;
    }
}

void dependencies_of_run(struct finder *finder, const struct spec *spec,
                         const struct placeholders *placeholders, const struct launch *launch,
                         const struct detour *detour, struct dependencies *found)
{
    AUTO_FREE char *run_directory = path_tidy("/", placeholders->run_dir);
    struct walk *walk = &(struct walk){
        readers, finder, spec, placeholders, found, launch->environment, .launch = launch};
    walk->detour = detour;
    walk->run_directory = run_directory;
    *found = (struct dependencies){.spec = *spec};
    if (detour)
        record_keep(spec, &found->spec, &found->arena);
    AUTO_SCOPE struct shell_scope scope = {.directory =
                                               walk_keep(walk, path_tidy("/", launch->directory))};
    follow_preparation(walk, &scope);
    AUTO_TABLE struct text_set prepared = found->written;
    found->written = (struct text_set){0};
    walk->prepared = prepared;
    if (detour && detour->moves) {
        scope.directory = walk_keep(walk, mirror_path(detour->root, scope.directory));
        found->spec.directory = as_literal(walk, scope.directory);
    }
    begin_part(walk, PART_COMMAND);
    follow_environment(walk, &scope);
    follow_line(walk, &scope);
    FOR_EACH (metric, spec->metrics)
        walk_output(walk, &scope,
                    walk_keep(walk, spec_text(metric->from, TEXT_PLAIN, placeholders)));
    follow_declared(walk);
    follow_observed(walk, &scope);
    found->spec.before_each = follow_apart(walk, &scope, PART_HOOK, spec->before_each);
    follow_apart(walk, &scope, PART_CLEAN_UP, spec->after_each);
    mark_outputs(spec, found, prepared);
    if (found->compiles_each_run)
        mark_products(finder, spec, found);
    table_free(&walk->visited);
}

/* ---- Builds ---- */

static void add_work_tree(struct walk *walk, const char *directory)
{
    AUTO_FREE char *top = work_tree_find(walk->finder->files, directory);
    FOR_EACH_KEY (path, walk->found->files)
        if (!top && path_is_within(directory, path))
            return;
    if (!top && file_find(walk->finder->files, directory)->own && walk->found->compiles)
        top = xstrdup(directory);
    if (top && !TABLE_GET(walk->found->files, top))
        dependencies_put(walk->found, (struct dependency){.path = top, .role = ROLE_SOURCE});
}

void dependencies_of_build(struct finder *finder, const struct spec *spec, char *const *environment,
                           struct dependencies *found)
{
    struct placeholders placeholders = placeholders_of_any_run(spec);
    struct walk *walk = &(struct walk){
        readers, finder, spec, &placeholders, found, environment, .part = PART_BUILD};
    *found = (struct dependencies){0};
    const char *products = spec_build_directory(spec);
    AUTO_FREE char *home = spec_home(spec, IGNORED);
    bool starts_at_home = home && !path_is_within(home, products);
    AUTO_FREE char *start = path_tidy("/", starts_at_home ? home : spec->base);
    AUTO_SCOPE struct shell_scope scope = {.directory = start};
    follow_text(walk, &scope, spec->build.text);
    if (!spec->build.text) {
        follow_text(walk, &scope, spec->setup);
        follow_text(walk, &scope, spec->before_each);
        follow_command(walk, &scope, spec->command);
    }
    strings_add(&found->directories, start);
    FOR_EACH_VALUE (source, found->files) {
        strings_add_owned(&found->directories, path_directory(source->path));
        /* A build that checks out its own commit does not read the one that was submitted. */
        if (walk->changes_checkout)
            source->role = ROLE_OUTPUT;
    }
    for (size_t i = 0; i < found->directories.count && !walk->changes_checkout; i++)
        if (!path_is_within(found->directories.items[i], products))
            add_work_tree(walk, found->directories.items[i]);
    FOR_EACH (named, spec->outputs)
        walk_output(walk, &scope, *named);
    mark_outputs(spec, found, (struct text_set){0});
    table_free(&walk->visited);
}
