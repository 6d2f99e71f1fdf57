/* walk_word.c - follow one word to the file that it names, and lead it to the copy. */
#include "identity/walk.h"

#include "identity/mirror.h"

#include <stdlib.h>
#include <string.h>

void walk_divert(struct walk *walk, struct word *word, size_t offset, struct sighting *sighting,
                 bool loads)
{
    struct file_table *files = walk->finder->files;
    if (!sighting->kept || sighting->staged || !word->editable ||
        (!loads && file_has_version(files, file_find(files, sighting->path),
                                    pin_find(walk->finder->pins, sighting->path).version)))
        return;
    sighting_divert(walk, sighting);
    word->replacement = walk_format(walk, "%.*s%s", (int)offset, word->value, sighting->seen);
}

/* Where the start of a path is unknown, its end may still be found here or beside the script. */
struct sighting walk_sight_word(const struct walk *walk, const struct shell_scope *scope,
                                const char *name)
{
    const char *unknown = strrchr(name, *MARK_UNKNOWN);
    if (!unknown)
        return *name ? walk_sight(walk, scope->directory, name) : (struct sighting){0};
    if (unknown[1] != '/')
        return (struct sighting){0};
    struct sighting sighting = walk_sight(walk, scope->directory, unknown + 2);
    if (sighting.exists || !scope->script)
        return sighting;
    return walk_sight(walk, walk_keep(walk, path_directory(scope->script)), unknown + 2);
}

bool word_is_guess(const struct shell_scope *scope, const struct word *word, size_t offset)
{
    return !word->exact || (scope->lost && word->value[offset] != '/');
}

/* As a class path, or LD_PRELOAD. */
static void walk_path_list(struct walk *walk, const struct shell_scope *scope, const char *list)
{
    FOR_EACH_PART (entry, strchr(list, ':') ? list : NULL, ":") {
        struct sighting sighting = walk_sight_word(walk, scope, entry);
        if (sighting.exists && role_is_code(walk_role(walk, &sighting)))
            walk_code(walk, scope, &sighting, true);
    }
}

void walk_argument(struct walk *walk, const struct shell_scope *scope, struct word *word,
                   size_t offset, bool is_read)
{
    const char *name = word->value + offset;
    struct sighting sighting = walk_sight_word(walk, scope, name);
    if (walk->part == PART_BUILD && sighting.file && sighting.file->kind == FILE_DIRECTORY &&
        sighting.file->own)
        strings_add(&walk->found->directories, sighting.path);
    if (walk->part == PART_COMMAND && TABLE_GET(walk->prepared, sighting.path))
        set_add(&walk->found->prepared, sighting.path);
    if (!sighting.exists) {
        walk_path_list(walk, scope, name);
        return;
    }
    bool is_code = role_is_code(walk_role(walk, &sighting));
    /* A bare word may be a mere option that a program here happens to share its name with. */
    bool guessed = word_is_guess(scope, word, offset) || (is_code && !strpbrk(name, "/."));
    if (!guessed)
        walk_divert(walk, word, offset, &sighting, is_code);
    if (is_code && (sighting.file->kind != FILE_DATA || role_by_name(name) != ROLE_SCRIPT ||
                    walk->part < PART_HOOK)) {
        walk_code(walk, scope, &sighting, guessed);
        return;
    }
    struct dependency *dependency = walk_add(walk, &sighting, ROLE_ARGUMENT, guessed);
    if (dependency) {
        dependency->is_read |= is_read;
        dependency->is_script |= is_code;
    }
    if (is_code)
        walk_script(walk, scope, &sighting, (struct script_call){.guessed = guessed});
}

void walk_output(struct walk *walk, const struct shell_scope *scope, const char *name)
{
    if (!name || !*name || strchr(name, *MARK_UNKNOWN))
        return;
    struct sighting sighting = walk_sight(walk, scope->directory, name);
    if (!sighting.path || sighting.staged)
        return;
    set_add(&walk->found->named, sighting.path);
    if (walk->part != PART_CLEAN_UP || !sighting.exists ||
        !role_is_code(walk_role(walk, &sighting)))
        set_add(&walk->found->written, sighting.path);
}

/* Entries that lead to copies become their images, so the order of the search stays. */
static void divert_search_path(const struct walk *walk, const struct shell_scope *scope,
                               struct word *word, size_t offset)
{
    const char *root = walk->detour->root;
    AUTO_STRINGS struct strings entries = {0};
    FOR_EACH_PART (entry, word->value[offset] ? word->value + offset : NULL, ":") {
        AUTO_FREE char *directory = path_tidy(scope->directory, entry);
        bool mirrored = !path_is_within(directory, root) && mirror_has_directory(root, directory);
        strings_add_owned(&entries, mirrored ? mirror_path(root, directory) : xstrdup(entry));
    }
    AUTO_FREE char *name = xstrndup(word->value, offset - 1);
    const struct strings *appended = TABLE_GET(walk->detour->appended, name);
    for (size_t i = 0; appended && i < appended->count; i++)
        if (!strings_contain(&entries, appended->items[i]))
            strings_add(&entries, appended->items[i]);
    AUTO_FREE char *joined = strings_join(&entries, ":");
    if (!string_equals(joined, word->value + offset))
        word->replacement = walk_format(walk, "%s=%s", name, joined);
}

/* Of a value that is only partly known, the images of the known entries go first. */
static void extend_search_path(const struct walk *walk, struct word *word, size_t offset)
{
    const char *root = walk->detour->root;
    struct text images = {0};
    FOR_EACH_PART (entry, word->value + offset, ":")
        if (*entry == '/' && !path_is_within(entry, root) && mirror_has_directory(root, entry))
            text_printf(&images, "%s%s:", root, entry);
    word->insertion = walk_keep(walk, images.data);
}

bool is_search_variable(const char *name)
{
    return string_is_listed(name, strcspn(name, "="), "LD_LIBRARY_PATH PYTHONPATH");
}

void walk_assignment(struct walk *walk, struct shell_scope *scope, struct word *word)
{
    size_t offset = strcspn(word->value, "=") + 1;
    AUTO_FREE char *name = xstrndup(word->value, offset - 1);
    const char *path = word->value + offset;
    /* Whoever reads a bare name may put a directory before it. */
    struct word guess = {.value = word->value};
    if (!is_search_variable(name))
        walk_argument(walk, scope, *path == '/' || string_starts(path, "./") ? word : &guess,
                      offset, false);
    else if (walk->detour && word->editable && !scope->lost)
        divert_search_path(walk, scope, word, offset);
    else if (walk->detour && word->extensible)
        extend_search_path(walk, word, offset);
    /* A search path that is piped through sed or the like most likely keeps its entries. */
    const char *before = scope_get(walk, scope, name);
    bool is_filtered = is_search_variable(name) && before && string_equals(path, MARK_UNKNOWN);
    AUTO_FREE char *value = xformat(
        "%s%s%s", word->exact ? "" : MARK_DOUBT, word->insertion ? word->insertion : "",
        is_filtered ? before : (word->replacement ? word->replacement : word->value) + offset);
    map_set(&scope->variables, name, value);
}
