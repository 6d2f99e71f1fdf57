#include "identity/dependencies.h"

#include "identity/mirror.h"
#include "identity/walk.h"
#include "identity/work_tree.h"
#include "launch/spec.h"

#include <stdlib.h>
#include <string.h>

/* A larger directory counts as one input, and no copy is kept of it. */
enum { MOST_FILES_STAGED = 1000 };

/* One walk over a spec. `edited` is NULL without a detour. */
struct tour {
    struct walk walk;
    json_object *spec, *edited;
    const struct bindings *bindings;
};

void dependencies_free(struct dependencies *dependencies)
{
    for (size_t i = 0; i < dependencies->count; i++) {
        free(dependencies->items[i].path);
        free(dependencies->items[i].search_directory);
    }
    free(dependencies->items);
    json_object_put(dependencies->positions);
    json_object_put(dependencies->written);
    json_object_put(dependencies->named);
    json_object_put(dependencies->prepared);
    free(dependencies->awaited);
    strings_free(&dependencies->directories);
    *dependencies = (struct dependencies){0};
}

struct dependencies dependencies_start(void)
{
    return (struct dependencies){.positions = json_object_new_object(),
                                 .written = json_object_new_object(),
                                 .prepared = json_object_new_object(),
                                 .named = json_object_new_object()};
}

void dependencies_merge(struct dependencies *found, const struct dependencies *part)
{
    for (const struct dependency *item = part->items; item && item < part->items + part->count;
         item++) {
        int64_t position = field_int(found->positions, item->path, -1);
        if (position >= 0) {
            struct dependency *known = &found->items[position];
            known->role = item->role < known->role ? item->role : known->role;
            known->guessed |= item->guessed;
            continue;
        }
        put_int(found->positions, item->path, (int64_t)found->count);
        found->items = xgrow(found->items, found->count, sizeof *found->items);
        struct dependency *added = &found->items[found->count++];
        *added = *item;
        added->path = xstrdup(item->path);
        added->search_directory = xstrdup(item->search_directory);
    }
    strings_add_all(&found->directories, part->directories.items);
}

void finder_forget(struct finder *finder)
{
    json_object_put(finder->memory);
    finder->memory = NULL;
    finder->files->epoch++;
}

struct bindings bindings_of_any_run(json_object *spec)
{
    return (struct bindings){field(spec, "values"), "{{repetition}}", "/{{run_dir}}"};
}

static struct walk begin_walk(struct finder *finder, char *const *environment,
                              struct dependencies *found)
{
    if (!finder->memory)
        finder->memory = json_object_new_object();
    *found = dependencies_start();
    return (struct walk){.finder = finder,
                         .found = found,
                         .environment = environment,
                         .visited = json_object_new_object()};
}

/* A script counts in another way for each part that runs it. */
static void begin_part(struct walk *walk, enum walk_part part)
{
    walk->part = part;
    json_object_put(walk->visited);
    walk->visited = json_object_new_object();
}

static json_object *as_literal(const char *text)
{
    AUTO_FREE char *escaped = placeholder_escape(text);
    return json_object_new_string(escaped);
}

/* ---- Texts ---- */

static json_object *follow_words(struct tour *tour, struct scope *scope, json_object *list)
{
    AUTO_STRINGS struct strings texts = {0};
    struct error ignored;
    spec_texts(list, TEXT_PLAIN, tour->bindings, &texts, &ignored);
    AUTO_FREE struct word *words = xcalloc(texts.count, sizeof *words);
    for (size_t i = 0; i < texts.count; i++)
        words[i] = (struct word){.value = texts.items[i], .exact = true, .editable = true};
    walk_command(&tour->walk, scope, words, texts.count);
    json_object *edited = tour->edited ? json_object_new_array() : NULL;
    for (size_t i = 0; edited && i < texts.count; i++) {
        list_add(edited, as_literal(words[i].replacement ? words[i].replacement : words[i].value));
        free(words[i].replacement);
    }
    return edited;
}

/* `owner` is a map of the spec, and `edited` its counterpart or NULL. */
static void follow_text(struct tour *tour, struct scope *scope, json_object *owner,
                        json_object *edited, const char *key)
{
    json_object *source = field(owner, key);
    struct error ignored;
    AUTO_FREE char *text = is_text(source) ? placeholder_expand(field_text(owner, key), TEXT_SHELL,
                                                                tour->bindings, &ignored)
                                           : NULL;
    AUTO_FREE char *changed = text ? walk_shell(&tour->walk, scope, text, edited != NULL) : NULL;
    AUTO_JSON json_object *result = is_list(source) ? follow_words(tour, scope, source)
                                    : changed       ? as_literal(changed)
                                                    : NULL;
    if (result && edited)
        put(edited, key, json_object_get(result));
}

static void follow_apart(struct tour *tour, const struct scope *outer, enum walk_part part,
                         const char *key)
{
    AUTO_SCOPE struct scope scope = scope_within(outer);
    begin_part(&tour->walk, part);
    follow_text(tour, &scope, tour->spec, part == PART_HOOK ? tour->edited : NULL, key);
}

/* Before the job, what they set in `scope` stands in for the environment that they will leave. */
static void follow_preparation(struct tour *tour, struct scope *scope)
{
    struct walk *walk = &tour->walk;
    const struct detour *detour = walk->detour;
    AUTO_SCOPE struct scope own = scope_within(scope);
    free(own.directory);
    own.directory = xstrdup(walk->launch->home);
    walk->detour = NULL;
    walk->part = PART_PREPARATION;
    if (walk->finder->job_script)
        free(walk_shell(walk, &own, walk->finder->job_script, false));
    follow_text(tour, &own, tour->spec, NULL, "setup");
    walk->detour = detour;
    walk->found->compiles |= field(tour->spec, "build") != NULL;
    if (!walk->finder->before_job || !own.variables)
        return;
    json_object_object_foreach (own.variables, name, value)
        if (!field(field(tour->spec, "environment"), name))
            scope_set(scope, name, json_object_get_string(value));
}

static void follow_variable(struct tour *tour, struct scope *scope, const char *assignment)
{
    struct word word = {.value = (char *)assignment, .exact = true, .editable = true};
    walk_assignment(&tour->walk, scope, &word);
    if (!word.replacement)
        return;
    char *value = strchr(word.replacement, '=');
    *value++ = '\0';
    put(ensure_map(tour->edited, "environment"), word.replacement, as_literal(value));
    free(word.replacement);
}

static void follow_environment(struct tour *tour, struct scope *scope)
{
    static const char *const inherited[] = {"LD_LIBRARY_PATH", "PYTHONPATH", "LD_PRELOAD"};
    const struct strings *variables = &tour->walk.launch->variables;
    for (size_t i = 0; i < variables->count; i++)
        follow_variable(tour, scope, variables->items[i]);
    for (size_t i = 0; i < COUNT_OF(inherited); i++) {
        const char *value = scope_get(&tour->walk, scope, inherited[i]);
        if (environment_get(variables->items, inherited[i]) ||
            !(tour->edited || (value && string_equals(inherited[i], "LD_PRELOAD"))))
            continue;
        AUTO_FREE char *assignment = xformat("%s=%s", inherited[i], value ? value : "");
        follow_variable(tour, scope, assignment);
    }
}

static void follow_line(struct tour *tour, const struct scope *outer)
{
    static const char *const of_launcher[] = {"prefix", "text"};
    struct walk *walk = &tour->walk;
    const struct staging *staging = &walk->launch->staging;
    AUTO_SCOPE struct scope scope = scope_within(outer);
    for (size_t i = 0; i < COUNT_OF(of_launcher); i++)
        follow_text(tour, &scope, field(tour->spec, "launcher"), field(tour->edited, "launcher"),
                    of_launcher[i]);
    follow_text(tour, &scope, tour->spec, tour->edited, "wrapper");
    walk->found->program = NULL;
    walk->freezes_program = json_object_get_boolean(field(tour->spec, "freeze")) &&
                            !is_list(field(tour->spec, "freeze"));
    follow_text(tour, &scope, tour->spec, tour->edited, "command");
    walk->freezes_program = false;
    for (size_t i = 0; i < staging->texts.count; i++)
        if (string_starts(staging->texts.items[i], "#!"))
            free(walk_shell(walk, &scope, staging->texts.items[i], false));
    walk->found->opaque |= launch_may_leave_host(walk->launch);
}

/* ---- Files that the definition names ---- */

static struct dependency *add_path(struct walk *walk, const char *path, enum role role, bool staged)
{
    AUTO_SIGHTING struct sighting sighting = walk_sight(walk, "/", path);
    if (!sighting.path)
        return NULL;
    int64_t known = field_int(walk->found->positions, sighting.path, -1);
    /* Its being named here says nothing of how the run reaches it. */
    if (known >= 0) {
        struct dependency *dependency = &walk->found->items[known];
        dependency->role = role < dependency->role ? role : dependency->role;
        return dependency;
    }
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
                        field(walk->finder->pins, mark);
    bool listed = is_directory && walk_list(walk, tidy, most, paths);
    if (!listed)
        strings_add(paths, tidy);
    return listed || !is_directory;
}

static void follow_staged(struct tour *tour, const char *key, const struct strings *sources,
                          enum role role)
{
    struct walk *walk = &tour->walk;
    json_object *edited = tour->edited && sources->count
                              ? put(field(tour->edited, "stage"), key, json_object_new_array())
                              : NULL;
    for (size_t i = 0; i < sources->count; i++) {
        AUTO_STRINGS struct strings paths = {0};
        list_files(walk, sources->items[i], MOST_FILES_STAGED, &paths);
        for (size_t j = 0; j < paths.count; j++)
            add_path(walk, paths.items[j], role, true);
        if (!edited)
            continue;
        AUTO_SIGHTING struct sighting source = walk_sight(walk, "/", sources->items[i]);
        if (source.path && (source.kept || mirror_has_directory(walk->detour->root, source.path)))
            sighting_divert(walk, &source);
        list_add(edited, as_literal(source.path ? source.seen : sources->items[i]));
    }
}

/* A directory counts whole, so that a new file is a change; and by its files, which remain inputs
 * if the runs write beside them. */
static void follow_fingerprint(struct walk *walk, const char *path)
{
    AUTO_STRINGS struct strings paths = {0};
    list_files(walk, path, MOST_FILES_STAGED, &paths);
    strings_add(&paths, path);
    for (size_t i = 0; i < paths.count; i++)
        add_path(walk, paths.items[i], ROLE_FINGERPRINT, false);
}

static void follow_declared(struct tour *tour)
{
    struct walk *walk = &tour->walk;
    const struct launch *launch = walk->launch;
    follow_staged(tour, "copy", &launch->staging.copies, ROLE_INPUT);
    follow_staged(tour, "link", &launch->staging.links, ROLE_ARGUMENT);
    if (launch->hostfile)
        add_path(walk, launch->hostfile, ROLE_INPUT, false);
    json_object *of_script = field(tour->spec, "script_inputs");
    for (size_t i = 0; i < list_length(of_script); i++) {
        struct dependency *dependency = add_path(walk, list_text(of_script, i), ROLE_INPUT, false);
        /* The job script has read the original by now. */
        if (!dependency)
            continue;
        dependency->is_prepared = true;
        dependency->copied = dependency->guessed = false;
    }
    json_object *frozen = field(tour->spec, "freeze");
    for (size_t i = 0; i < list_length(frozen); i++) {
        AUTO_STRINGS struct strings paths = {0};
        bool whole = list_files(walk, list_text(frozen, i), MOST_FILES_FROZEN, &paths);
        for (size_t j = 0; j < paths.count; j++) {
            struct dependency *dependency = add_path(walk, paths.items[j], ROLE_ARGUMENT, false);
            if (dependency)
                dependency->frozen = true;
            if (dependency && !whole)
                dependency->partial = true;
        }
    }
    json_object *fingerprints = field(tour->spec, "fingerprint");
    for (size_t i = 0; i < list_length(fingerprints); i++)
        follow_fingerprint(walk, list_text(fingerprints, i));
}

static void follow_observed(struct walk *walk, const struct scope *scope)
{
    const struct strings *paths = walk->finder->observed;
    walk->observes = true;
    for (size_t i = 0; paths && i < paths->count; i++) {
        AUTO_SIGHTING struct sighting sighting = walk_sight(walk, "/", paths->items[i]);
        if (sighting.exists && role_is_code(walk_role(walk, &sighting)))
            walk_code(walk, scope, &sighting, true);
    }
    walk->observes = false;
}

/* ---- Outputs ---- */

static void note_outputs(struct tour *tour, const struct scope *scope)
{
    json_object *metrics = field(tour->spec, "metrics");
    if (!is_map(metrics))
        return;
    json_object_object_foreach (metrics, name, metric) {
        (void)name;
        struct error ignored;
        const char *source = field_text(metric, "from");
        AUTO_FREE char *path =
            source ? placeholder_expand(source, TEXT_PLAIN, tour->bindings, &ignored) : NULL;
        if (path)
            walk_output(&tour->walk, scope, path);
    }
}

static bool is_declared_output(json_object *spec, const char *path)
{
    json_object *outputs = field(spec, "outputs");
    for (size_t i = 0; i < list_length(outputs); i++) {
        AUTO_FREE char *output = path_tidy("/", list_text(outputs, i));
        if (path_is_within(path, output))
            return true;
    }
    return false;
}

/* What `setup` writes is an output too, unless it is code: that is the same in every job. */
static void mark_outputs(json_object *spec, struct dependencies *found, json_object *prepared)
{
    for (size_t i = 0; i < found->count; i++) {
        struct dependency *dependency = &found->items[i];
        bool written = field(found->written, dependency->path) ||
                       (field(prepared, dependency->path) && !role_is_code(dependency->role) &&
                        dependency->role != ROLE_FINGERPRINT);
        if (written || is_declared_output(spec, dependency->path))
            dependency->role = ROLE_OUTPUT;
    }
}

/* What each run compiles for itself is known by its sources. */
static void mark_products(struct finder *finder, json_object *spec, struct dependencies *found)
{
    for (size_t i = 0; i < found->count && found->compiles_each_run; i++) {
        const struct file *file = file_find(finder->files, found->items[i].path);
        if (file->kind == FILE_BINARY && file->own &&
            !path_is_within(file->path, spec_build_directory(spec)))
            found->items[i].role = ROLE_OUTPUT;
    }
}

json_object *dependencies_of_run(struct finder *finder, json_object *spec,
                                 const struct bindings *bindings, const struct launch *launch,
                                 const struct detour *detour, struct dependencies *found)
{
    struct tour tour = {begin_walk(finder, launch->environment, found), spec, NULL, bindings};
    struct walk *walk = &tour.walk;
    walk->launch = launch;
    AUTO_FREE char *run_directory = path_tidy("/", bindings->run_dir);
    walk->run_directory = run_directory;
    walk->detour = detour;
    if (detour)
        json_object_deep_copy(spec, &tour.edited, NULL);
    AUTO_SCOPE struct scope scope = {.directory = path_tidy("/", launch->directory)};
    follow_preparation(&tour, &scope);
    AUTO_JSON json_object *prepared = found->written;
    found->written = json_object_new_object();
    walk->prepared = prepared;
    if (detour && detour->moves) {
        AUTO_FREE char *directory = scope.directory;
        scope.directory = mirror_path(detour->root, directory);
        put(tour.edited, "directory", as_literal(scope.directory));
    }
    begin_part(walk, PART_COMMAND);
    follow_environment(&tour, &scope);
    follow_line(&tour, &scope);
    note_outputs(&tour, &scope);
    follow_declared(&tour);
    follow_observed(walk, &scope);
    follow_apart(&tour, &scope, PART_HOOK, "before_each");
    follow_apart(&tour, &scope, PART_CLEAN_UP, "after_each");
    mark_outputs(spec, found, prepared);
    mark_products(finder, spec, found);
    json_object_put(walk->visited);
    return tour.edited;
}

/* ---- Builds ---- */

static void add_work_tree(struct walk *walk, const char *directory)
{
    AUTO_FREE char *top = work_tree_find(walk->finder->files, directory);
    for (size_t i = 0; !top && i < walk->found->count; i++)
        if (path_is_within(directory, walk->found->items[i].path))
            return;
    if (!top && file_find(walk->finder->files, directory)->own && walk->found->compiles)
        top = xstrdup(directory);
    if (!top || field(walk->found->positions, top))
        return;
    struct dependencies *found = walk->found;
    put_int(found->positions, top, (int64_t)found->count);
    found->items = xgrow(found->items, found->count, sizeof *found->items);
    found->items[found->count++] = (struct dependency){.path = xstrdup(top), .role = ROLE_SOURCE};
}

void dependencies_of_build(struct finder *finder, json_object *spec, char *const *environment,
                           struct dependencies *found)
{
    struct bindings bindings = bindings_of_any_run(spec);
    struct tour tour = {begin_walk(finder, environment, found), spec, NULL, &bindings};
    struct error ignored;
    const char *products = spec_build_directory(spec);
    bool per_run = spec_is_per_run(field(spec, "directory"));
    AUTO_FREE char *home =
        spec_path(spec, per_run ? NULL : field_text(spec, "directory"), &bindings, &ignored);
    bool starts_at_home = home && !path_is_within(home, products);
    AUTO_FREE char *start = path_tidy("/", starts_at_home ? home : field_text(spec, "base"));
    AUTO_SCOPE struct scope scope = {.directory = xstrdup(start)};
    tour.walk.part = PART_BUILD;
    follow_text(&tour, &scope, field(spec, "build"), NULL, "text");
    if (!field(spec, "build")) {
        follow_text(&tour, &scope, spec, NULL, "setup");
        follow_text(&tour, &scope, spec, NULL, "before_each");
        follow_text(&tour, &scope, spec, NULL, "command");
    }
    strings_add(&found->directories, start);
    for (size_t i = 0; i < found->count; i++)
        strings_add_owned(&found->directories, path_directory(found->items[i].path));
    /* A build that checks out its own commit does not read the one that was submitted. */
    for (size_t i = 0; i < found->count && tour.walk.changes_checkout; i++)
        found->items[i].role = ROLE_OUTPUT;
    for (size_t i = 0; i < found->directories.count && !tour.walk.changes_checkout; i++)
        if (!path_is_within(found->directories.items[i], products))
            add_work_tree(&tour.walk, found->directories.items[i]);
    json_object *outputs = field(spec, "outputs");
    for (size_t i = 0; i < list_length(outputs); i++)
        walk_output(&tour.walk, &scope, list_text(outputs, i));
    mark_outputs(spec, found, NULL);
    json_object_put(tour.walk.visited);
}
