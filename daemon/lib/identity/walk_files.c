/* walk_files.c - from a name to the file that it stands for, and into the list. */
#include "identity/walk.h"

#include "identity/elf.h"
#include "identity/mirror.h"
#include "identity/work_tree.h"
#include "launch/spec.h"

#include <fts.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_SCRIPT = 1024 * 1024 };

#define PROGRAM_EXTENSIONS "jar sif pyz class"
#define SCRIPT_EXTENSIONS "py sh bash pl pm R jl lua rb js tcl awk"

/* ---- Scopes ---- */

struct scope scope_within(const struct scope *outer)
{
    struct scope scope = *outer;
    scope.outer = outer;
    scope.variables = NULL;
    scope.directory = xstrdup(outer->directory);
    return scope;
}

void scope_clear(struct scope *scope)
{
    json_object_put(scope->variables);
    free(scope->directory);
}

const char *scope_get(const struct walk *walk, const struct scope *scope, const char *name)
{
    for (; scope; scope = scope->outer)
        if (field(scope->variables, name))
            return field_text(scope->variables, name);
    return environment_get(walk->environment, name);
}

void scope_set(struct scope *scope, const char *name, const char *value)
{
    if (!scope->variables)
        scope->variables = json_object_new_object();
    put_text(scope->variables, name, value);
}

/* ---- Paths ---- */

char *path_directory(const char *path)
{
    size_t length = (size_t)(path_basename(path) - path);
    return xstrndup(path, length > 1 ? length - 1 : length);
}

bool path_has_extension(const char *path, const char *extensions)
{
    const char *dot = strrchr(path_basename(path), '.');
    return dot && string_is_listed(dot + 1, strlen(dot + 1), extensions);
}

/* Other links stay as they are spelled, so that one which is turned elsewhere is a change. */
char *path_tidy(const char *directory, const char *name)
{
    AUTO_FREE char *whole = path_join(directory, name);
    struct text tidy = {0};
    for (char *rest = whole; rest;) {
        const char *part = strsep(&rest, "/");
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
    if (strings_contain(&walk->launch->staging.generated, inner))
        return NULL;
    AUTO_FREE char *origin = staging_origin(&walk->launch->staging, inner);
    return origin ? path_tidy("/", origin) : NULL;
}

struct sighting walk_sight(const struct walk *walk, const char *directory, const char *name)
{
    const char *root = walk->detour ? walk->detour->root : NULL;
    struct sighting sighting = {.seen = path_tidy(directory, name)};
    sighting.staged = walk->launch && path_is_within(sighting.seen, walk->run_directory);
    sighting.path = sighting.staged ? staged_origin(walk, sighting.seen)
                    : root && path_is_within(sighting.seen, root)
                        ? path_tidy("/", sighting.seen + strlen(root))
                        : xstrdup(sighting.seen);
    if (!sighting.path)
        return sighting;
    struct pin pin = pin_find(walk->finder->pins, sighting.path);
    sighting.kept = root && pin.kept && pin.role < ROLE_OUTPUT;
    AUTO_FREE char *image = sighting.kept ? mirror_path(root, sighting.path) : NULL;
    sighting.file = file_find(walk->finder->files, image ? image : sighting.path);
    sighting.exists =
        (pin.version && pin.role < ROLE_SOURCE) ||
        (sighting.file->kind != FILE_MISSING && sighting.file->kind != FILE_DIRECTORY);
    if (sighting.staged) {
        free(sighting.seen);
        sighting.seen = xstrdup(image ? image : sighting.path);
    }
    return sighting;
}

struct sighting walk_search(const struct walk *walk, const struct scope *scope,
                            const char *variable, const char *name)
{
    const char *entries = scope_get(walk, scope, variable);
    AUTO_FREE char *key =
        xformat("search %s %s %s", name, scope->directory, entries ? entries : "");
    json_object *memory = walk->finder->memory;
    if (field(memory, key))
        return *field_text(memory, key) ? walk_sight(walk, "/", field_text(memory, key))
                                        : (struct sighting){0};
    AUTO_FREE char *copy = xstrdup(entries ? entries : "/usr/bin:/bin");
    put_text(memory, key, "");
    for (char *rest = copy; rest;) {
        const char *entry = strsep(&rest, ":");
        AUTO_FREE char *directory = path_join(scope->directory, entry + strspn(entry, MARK_DOUBT));
        struct sighting sighting = walk_sight(walk, directory, name);
        if (sighting.exists && (sighting.file->executable || sighting.file->kind == FILE_MISSING)) {
            put_text(memory, key, sighting.seen);
            return sighting;
        }
        sighting_clear(&sighting);
    }
    return (struct sighting){0};
}

void sighting_divert(const struct walk *walk, struct sighting *sighting)
{
    free(sighting->seen);
    sighting->seen = mirror_path(walk->detour->root, sighting->path);
}

void sighting_clear(struct sighting *sighting)
{
    free(sighting->path);
    free(sighting->seen);
    *sighting = (struct sighting){0};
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
                       !field(walk->found->written, sighting->path)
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

struct dependency *walk_add(struct walk *walk, const struct sighting *sighting, enum role role,
                            bool guessed)
{
    struct dependencies *found = walk->found;
    found->is_indirect |= walk->part == PART_COMMAND && role == ROLE_SCRIPT;
    if ((role = role_in_part(walk, sighting, role)) == ROLE_COUNT)
        return NULL;
    bool copied = sighting->kept && path_is_within(sighting->seen, walk->detour->root);
    size_t position = (size_t)field_int(found->positions, sighting->path, (int64_t)found->count);
    if (position == found->count) {
        put_int(found->positions, sighting->path, (int64_t)position);
        found->items = xgrow(found->items, found->count++, sizeof *found->items);
        found->items[position] = (struct dependency){.path = xstrdup(sighting->path),
                                                     .role = role,
                                                     .copied = true,
                                                     .observed = walk->observes};
    }
    struct dependency *dependency = &found->items[position];
    if (role < dependency->role)
        dependency->role = role;
    /* What the texts have shown is the better knowledge. */
    if (walk->observes && !dependency->observed)
        return dependency;
    dependency->is_prepared |= walk->part == PART_PREPARATION;
    dependency->guessed |= guessed;
    dependency->copied &= copied;
    return dependency;
}

/* Lends a list. */
static json_object *libraries_of(const struct walk *walk, const struct scope *scope,
                                 const struct file *binary, const char *search)
{
    /* A run's own directory is not there yet. */
    const char *directory = file_find(walk->finder->files, scope->directory)->kind == FILE_DIRECTORY
                                ? scope->directory
                                : "/";
    AUTO_FREE char *key =
        xformat("libraries %s %u %s %s", binary->real, binary->writes, directory, search);
    json_object *known = field(walk->finder->memory, key);
    if (known)
        return known;
    AUTO_STRINGS struct strings libraries = {0};
    elf_list_libraries(binary->real, directory, search, &libraries);
    known = put(walk->finder->memory, key, json_object_new_array());
    for (size_t i = 0; i < libraries.count; i++)
        if (!string_starts(libraries.items[i], "linux-"))
            list_add(known, json_object_new_string(libraries.items[i]));
    return known;
}

static json_object *plugins_of(const struct walk *walk, const struct file *binary)
{
    AUTO_FREE char *key = xformat("plugins %u %s", binary->writes, binary->path);
    json_object *known = field(walk->finder->memory, key);
    if (known)
        return known;
    AUTO_STRINGS struct strings names = {0};
    elf_list_plugins(binary->path, &names);
    known = put(walk->finder->memory, key, json_object_new_array());
    for (size_t i = 0; i < names.count; i++)
        list_add(known, json_object_new_string(names.items[i]));
    return known;
}

/* Where the program will look for them is only a guess. */
static void add_plugins(struct walk *walk, const struct scope *scope, const struct sighting *binary,
                        const char *search)
{
    json_object *names = binary->file->own ? plugins_of(walk, binary->file) : NULL;
    AUTO_FREE char *beside = list_length(names) ? path_directory(binary->seen) : NULL;
    for (size_t i = 0; i < list_length(names); i++) {
        AUTO_FREE char *folders = xformat("%s:.:%s:%s/../lib", search, beside, beside);
        for (char *rest = folders; rest;) {
            AUTO_FREE char *folder = path_join(scope->directory, strsep(&rest, ":"));
            AUTO_SIGHTING struct sighting plugin = walk_sight(walk, folder, list_text(names, i));
            if (!plugin.exists || plugin.file->system || walk_role(walk, &plugin) != ROLE_LIBRARY)
                continue;
            if (!field(walk->found->positions, plugin.path) &&
                walk_add(walk, &plugin, ROLE_LIBRARY, true))
                walk_add_libraries(walk, scope, &plugin, true);
            break;
        }
    }
}

void walk_add_libraries(struct walk *walk, const struct scope *scope, const struct sighting *binary,
                        bool guessed)
{
    const char *value = scope_get(walk, scope, "LD_LIBRARY_PATH");
    AUTO_TEXT struct text search = {0};
    for (const char *at = value ? value : ""; *at; at++)
        if (*at != *MARK_DOUBT)
            text_append_char(&search, *at);
    /* The file that really runs says where its libraries are. */
    const struct file *file = file_find(walk->finder->files, binary->seen);
    if (file->kind != FILE_BINARY || walk->part < PART_HOOK || walk->part == PART_CLEAN_UP ||
        (file->system && !search.length && (walk->finder->before_job || walk->part == PART_HOOK)))
        return;
    guessed |= value && strpbrk(value, MARK_UNKNOWN MARK_DOUBT);
    json_object *libraries = libraries_of(walk, scope, file, text_string(&search));
    for (size_t i = 0; i < list_length(libraries); i++) {
        AUTO_FREE char *straight =
            walk->detour ? mirror_straighten(walk->detour->root, list_text(libraries, i)) : NULL;
        AUTO_SIGHTING struct sighting library =
            walk_sight(walk, scope->directory, straight ? straight : list_text(libraries, i));
        struct dependency *dependency =
            library.exists ? walk_add(walk, &library, ROLE_LIBRARY, guessed) : NULL;
        if (dependency && !dependency->search_variable) {
            dependency->search_variable = "LD_LIBRARY_PATH";
            dependency->search_directory = path_directory(library.path);
        }
        if (dependency)
            add_plugins(walk, scope, &library, text_string(&search));
    }
    add_plugins(walk, scope, binary, text_string(&search));
}

static bool is_by_product(const char *name)
{
    return string_equals(name, "__pycache__") || string_equals(name, ".git");
}

static int by_name(const FTSENT **a, const FTSENT **b)
{
    return strcmp((*a)->fts_name, (*b)->fts_name);
}

static json_object *list_directory(const char *directory, size_t most)
{
    json_object *paths = json_object_new_array();
    FTS *tree = fts_open((char *[]){(char *)directory, NULL}, FTS_LOGICAL | FTS_NOCHDIR, by_name);
    for (FTSENT *entry; tree && list_length(paths) <= most && (entry = fts_read(tree));) {
        if (entry->fts_info == FTS_D && is_by_product(entry->fts_name))
            fts_set(tree, entry, FTS_SKIP);
        if (entry->fts_info == FTS_F)
            list_add(paths, json_object_new_string(entry->fts_path));
    }
    if (tree)
        fts_close(tree);
    return paths;
}

bool walk_list(const struct walk *walk, const char *directory, size_t most, struct strings *paths)
{
    AUTO_FREE char *key = xformat("list %zu %s", most, directory);
    json_object *listed = field(walk->finder->memory, key);
    if (!listed) {
        /* A directory's own pin says that all its files were pinned with it. */
        AUTO_FREE char *mark = xformat("%s/", directory);
        AUTO_STRINGS struct strings pinned = {0};
        if (field(walk->finder->pins, mark))
            pins_below(walk->finder->pins, directory, &pinned);
        listed = put(walk->finder->memory, key,
                     pinned.count ? json_object_new_array() : list_directory(directory, most));
        for (size_t i = 0; i < pinned.count; i++)
            if (*path_basename(pinned.items[i]))
                list_add(listed, json_object_new_string(pinned.items[i]));
    }
    if (list_length(listed) > most)
        return false;
    for (size_t i = 0; i < list_length(listed); i++)
        strings_add(paths, list_text(listed, i));
    if (!strings_contain(&walk->found->directories, directory) && walk->part != PART_BUILD)
        strings_add(&walk->found->directories, directory);
    return true;
}

const char *walk_read(const struct walk *walk, const struct file *file)
{
    AUTO_FREE char *key = xformat("text %u %s", file->writes, file->path);
    if (!field(walk->finder->memory, key)) {
        AUTO_TEXT struct text text = {0};
        struct error ignored;
        if (file->kind != FILE_MISSING && file->size <= LONGEST_SCRIPT)
            file_read(file->path, 0, LONGEST_SCRIPT, &text, &ignored);
        put_text(walk->finder->memory, key, text_string(&text));
    }
    return field_text(walk->finder->memory, key);
}
