/* walk_files.c - from a name to the file that it stands for, and into the list. */
#include "identity/walk.h"

#include "identity/elf.h"
#include "identity/mirror.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_SCRIPT = 1024 * 1024 };

#define PROGRAM_EXTENSIONS "jar sif pyz class"
#define SCRIPT_EXTENSIONS "py sh bash pl pm R jl lua rb js tcl awk"

const char *walk_keep(const struct walk *walk, char *text)
{
    AUTO_FREE char *given = text;
    return given ? KEY_OF(TABLE_PUT(&walk->found->texts, given)) : NULL;
}

/* ---- Scopes ---- */

struct shell_scope scope_within(const struct shell_scope *outer)
{
    struct shell_scope scope = *outer;
    scope.outer = outer;
    scope.variables = (struct text_map){0};
    return scope;
}

void scope_clear(struct shell_scope *scope)
{
    table_free(&scope->variables);
}

const char *scope_get(const struct walk *walk, const struct shell_scope *scope, const char *name)
{
    for (; scope; scope = scope->outer)
        if (map_get(scope->variables, name))
            return map_get(scope->variables, name);
    return environment_get(walk->environment, name);
}

const char *without_doubt(const struct walk *walk, const char *value)
{
    struct text sure = {0};
    FOR_EACH_PART (part, value, MARK_DOUBT)
        text_append(&sure, part);
    return walk_keep(walk, text_take(&sure));
}

/* ---- The finder's memory ---- */

bool finder_recall(struct finder *finder, struct strings **answer, const char *question, ...)
{
    va_list arguments;
    va_start(arguments, question);
    AUTO_FREE char *key = xvformat(question, arguments);
    va_end(arguments);
    bool known = TABLE_GET(finder->answers, key) != NULL;
    *answer = lists_put(&finder->answers, key);
    return known;
}

void finder_forget(struct finder *finder)
{
    FOR_EACH_VALUE (imported, finder->imports)
        dependencies_free(imported);
    table_free(&finder->imports);
    table_free(&finder->answers);
    finder->libraries_gone = UNSAID;
    finder->files->epoch++;
}

/* ---- Paths ---- */

/* Other links stay as they are spelled, so that one which is turned elsewhere is a change. */
char *path_tidy(const char *directory, const char *name)
{
    AUTO_FREE char *whole = path_join(directory, name);
    struct text tidy = {0};
    FOR_EACH_PART (part, whole, "/") {
        if (string_equals(part, "..")) {
            AUTO_FREE char *real = realpath(text_string(&tidy), NULL);
            AUTO_FREE char *spelled = text_take(&tidy);
            const char *below = real ? real : spelled;
            const char *slash = strrchr(below, '/');
            text_append_bytes(&tidy, below, slash ? (size_t)(slash - below) : 0);
        } else if (*part && !string_equals(part, ".")) {
            text_printf(&tidy, "/%s", part);
        }
    }
    if (!tidy.length)
        text_append_char(&tidy, '/');
    return text_take(&tidy);
}

/* ---- Sightings ---- */

static char *staged_origin(const struct walk *walk, const char *path)
{
    const char *inner = path + strlen(walk->run_directory);
    inner += *inner == '/';
    if (FIND(walk->launch->staging.templates, inner))
        return NULL;
    AUTO_FREE char *origin = staging_origin(walk->launch->staging.sources, inner);
    return origin ? path_tidy("/", origin) : NULL;
}

struct sighting walk_sight(const struct walk *walk, const char *directory, const char *name)
{
    const char *root = walk->detour ? walk->detour->root : NULL;
    struct sighting sighting = {.seen = walk_keep(walk, path_tidy(directory, name))};
    assert(sighting.seen);
    sighting.staged = walk->launch && path_is_within(sighting.seen, walk->run_directory);
    sighting.path = sighting.staged ? walk_keep(walk, staged_origin(walk, sighting.seen))
                    : root && path_is_within(sighting.seen, root)
                        ? walk_keep(walk, path_tidy("/", sighting.seen + strlen(root)))
                        : sighting.seen;
    if (!sighting.path)
        return sighting;
    struct pin pin = pin_find(walk->finder->pins, sighting.path);
    sighting.kept = root && pin.kept && pin.role < ROLE_OUTPUT;
    const char *image =
        sighting.kept ? walk_keep(walk, mirror_path(root, sighting.path)) : sighting.path;
    sighting.file = file_find(walk->finder->files, image);
    sighting.exists =
        (pin.version && pin.role < ROLE_SOURCE) ||
        (sighting.file->kind != FILE_MISSING && sighting.file->kind != FILE_DIRECTORY);
    if (sighting.staged)
        sighting.seen = image;
    return sighting;
}

struct sighting walk_search(const struct walk *walk, const struct shell_scope *scope,
                            const char *name)
{
    if (strchr(name, '/'))
        return walk_sight(walk, "/", name);
    const char *entries = scope_get(walk, scope, "PATH");
    struct strings *hit;
    if (finder_recall(walk->finder, &hit, "search %s %s %s", name, scope->directory,
                      entries ? entries : ""))
        return hit->count ? walk_sight(walk, "/", hit->items[0]) : (struct sighting){0};
    FOR_EACH_PART (entry, entries ? entries : "/usr/bin:/bin", ":") {
        AUTO_FREE char *directory = path_join(scope->directory, entry + strspn(entry, MARK_DOUBT));
        struct sighting sighting = walk_sight(walk, directory, name);
        if (sighting.exists && (sighting.file->executable || sighting.file->kind == FILE_MISSING)) {
            strings_add(hit, sighting.seen);
            return sighting;
        }
    }
    return (struct sighting){0};
}

void sighting_divert(const struct walk *walk, struct sighting *sighting)
{
    sighting->seen = walk_keep(walk, mirror_path(walk->detour->root, sighting->path));
}

enum role role_by_name(const char *path)
{
    return strstr(path_basename(path), ".so.") || path_has_extension(path, "so") ? ROLE_LIBRARY
           : path_has_extension(path, SCRIPT_EXTENSIONS)                         ? ROLE_SCRIPT
           : path_has_extension(path, PROGRAM_EXTENSIONS)                        ? ROLE_PROGRAM
                                                                                 : ROLE_ARGUMENT;
}

enum role walk_role(const struct walk *walk, const struct sighting *sighting)
{
    struct pin pin = pin_find(walk->finder->pins, sighting->path);
    enum role named = role_by_name(sighting->path);
    if (role_is_code(pin.role))
        return pin.role;
    if (sighting->file->kind == FILE_BINARY)
        return named == ROLE_LIBRARY ? ROLE_LIBRARY : ROLE_PROGRAM;
    return sighting->file->kind == FILE_SCRIPT ? ROLE_SCRIPT : named;
}

/* ---- The list ---- */

/* The role that it has for this part of the spec; ROLE_COUNT for none. */
static enum role role_in_part(const struct walk *walk, const struct sighting *sighting,
                              enum role role)
{
    const struct file *file = sighting->file;
    bool own = file->own || file->kind == FILE_MISSING;
    switch (walk->part) {
    case PART_BUILD:
        return own && (role == ROLE_SCRIPT || path_is_source(sighting->path)) ? ROLE_SOURCE
                                                                              : ROLE_COUNT;
    case PART_PREPARATION:
        /* It has run by the time that a copy could be chosen. */
        return own && (role == ROLE_SCRIPT || walk->copies_files) &&
                       !TABLE_GET(walk->found->written, sighting->path)
                   ? ROLE_INPUT
                   : ROLE_COUNT;
    case PART_HOOK:
        return own ? role : ROLE_COUNT;
    case PART_CLEAN_UP:
        return ROLE_COUNT;
    default:
        return file->system && role == ROLE_ARGUMENT ? ROLE_COUNT : role;
    }
}

void dependencies_free(struct dependencies *dependencies)
{
    arena_free(&dependencies->arena);
    table_free(&dependencies->texts);
    table_free(&dependencies->files);
    table_free(&dependencies->written);
    table_free(&dependencies->named);
    table_free(&dependencies->prepared);
    strings_free(&dependencies->directories);
    *dependencies = (struct dependencies){0};
}

struct dependency *dependencies_put(struct dependencies *found, struct dependency fresh)
{
    struct dependency *dependency = TABLE_PUT(&found->files, fresh.path);
    if (!dependency->path) {
        *dependency = fresh;
        dependency->path = KEY_OF(dependency);
        if (fresh.search_directory)
            dependency->search_directory = arena_text(&found->arena, fresh.search_directory);
    }
    dependency->role = fresh.role < dependency->role ? fresh.role : dependency->role;
    return dependency;
}

struct dependency *walk_add(struct walk *walk, const struct sighting *sighting, enum role role,
                            bool guessed)
{
    struct dependencies *found = walk->found;
    found->is_indirect |= walk->part == PART_COMMAND && role == ROLE_SCRIPT;
    if ((role = role_in_part(walk, sighting, role)) == ROLE_COUNT)
        return NULL;
    bool copied =
        walk->detour && sighting->kept && path_is_within(sighting->seen, walk->detour->root);
    struct dependency *dependency = dependencies_put(
        found,
        (struct dependency){
            .path = sighting->path, .role = role, .copied = true, .observed = walk->observes});
    /* What the texts have shown is the better knowledge. */
    if (walk->observes && !dependency->observed)
        return dependency;
    dependency->is_prepared |= walk->part == PART_PREPARATION;
    dependency->guessed |= guessed;
    dependency->copied &= copied;
    return dependency;
}

/* Where the program will look for them is only a guess. */
static void add_plugins(struct walk *walk, const struct shell_scope *scope,
                        const struct sighting *binary, const char *search)
{
    const struct file *file = binary->file;
    struct strings *names;
    if (!file->own)
        return;
    if (!finder_recall(walk->finder, &names, "plugins %u %s", file->writes, file->path))
        elf_list_plugins(file->path, names);
    AUTO_FREE char *beside = path_directory(binary->seen);
    FOR_EACH (name, *names) {
        AUTO_FREE char *folders = xformat("%s:.:%s:%s/../lib", search, beside, beside);
        FOR_EACH_PART (entry, folders, ":") {
            AUTO_FREE char *folder = path_join(scope->directory, entry);
            struct sighting plugin = walk_sight(walk, folder, *name);
            if (!plugin.exists || plugin.file->system || walk_role(walk, &plugin) != ROLE_LIBRARY)
                continue;
            if (!TABLE_GET(walk->found->files, plugin.path) &&
                walk_add(walk, &plugin, ROLE_LIBRARY, true))
                walk_add_libraries(walk, scope, &plugin, true);
            break;
        }
    }
}

void walk_add_libraries(struct walk *walk, const struct shell_scope *scope,
                        const struct sighting *binary, bool guessed)
{
    const char *value = scope_get(walk, scope, "LD_LIBRARY_PATH");
    const char *search = without_doubt(walk, value);
    /* The file that really runs says where its libraries are. */
    const struct file *file = file_find(walk->finder->files, binary->seen);
    if (file->kind != FILE_BINARY || walk->part < PART_HOOK || walk->part == PART_CLEAN_UP ||
        (file->system && !*search && (walk->finder->before_job || walk->part == PART_HOOK)))
        return;
    guessed |= value && strpbrk(value, MARK_UNKNOWN MARK_DOUBT);
    /* A run's own directory is not there yet. */
    bool is_there = file_find(walk->finder->files, scope->directory)->kind == FILE_DIRECTORY;
    const char *directory = is_there ? scope->directory : "/";
    struct strings *libraries;
    if (!finder_recall(walk->finder, &libraries, "libraries %s %u %s %s", file->real, file->writes,
                       directory, search))
        elf_list_libraries(file->real, directory, search, libraries);
    FOR_EACH (path, *libraries) {
        if (string_starts(*path, "linux-"))
            continue;
        const char *straight =
            walk->detour ? walk_keep(walk, mirror_straighten(walk->detour->root, *path)) : *path;
        struct sighting library = walk_sight(walk, scope->directory, straight);
        struct dependency *dependency =
            library.exists ? walk_add(walk, &library, ROLE_LIBRARY, guessed) : NULL;
        if (dependency && !dependency->search_variable) {
            dependency->search_variable = "LD_LIBRARY_PATH";
            dependency->search_directory = walk_keep(walk, path_directory(library.path));
        }
        if (dependency)
            add_plugins(walk, scope, &library, search);
    }
    add_plugins(walk, scope, binary, search);
}

static void list_directory(const struct pins *pins, const char *directory, size_t most,
                           struct strings *paths)
{
    /* A directory's own pin says that all its files were pinned with it. */
    AUTO_FREE char *mark = xformat("%s/", directory);
    AUTO_STRINGS struct strings pinned = {0};
    if (pin_entry(pins, mark))
        pins_below(pins, directory, &pinned);
    FOR_EACH (path, pinned)
        if (*path_basename(*path))
            strings_add(paths, *path);
    if (pinned.count)
        return;
    AUTO_TREE FTS *tree = tree_open(directory, FTS_LOGICAL, entries_by_name);
    for (FTSENT *entry; tree && paths->count <= most && (entry = fts_read(tree));) {
        if (entry->fts_info == FTS_D && path_is_named(entry->fts_name, "__pycache__ .git"))
            fts_set(tree, entry, FTS_SKIP);
        if (entry->fts_info == FTS_F)
            strings_add(paths, entry->fts_path);
    }
}

bool walk_list(const struct walk *walk, const char *directory, size_t most, struct strings *paths)
{
    struct strings *listed;
    if (!finder_recall(walk->finder, &listed, "list %zu %s", most, directory))
        list_directory(walk->finder->pins, directory, most, listed);
    if (listed->count > most)
        return false;
    strings_add_all(paths, listed->items);
    if (!strings_contain(&walk->found->directories, directory) && walk->part != PART_BUILD)
        strings_add(&walk->found->directories, directory);
    return true;
}

const char *walk_read(const struct walk *walk, const struct file *file)
{
    struct strings *known;
    if (!finder_recall(walk->finder, &known, "text %u %s", file->writes, file->path)) {
        AUTO_TEXT struct text text = {0};
        if (file->kind != FILE_MISSING && file->size <= LONGEST_SCRIPT)
            file_read(file->path, 0, LONGEST_SCRIPT, &text, IGNORED);
        strings_add(known, text_string(&text));
    }
    return known->items[0];
}
