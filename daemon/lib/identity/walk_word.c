/* walk_word.c - follow one word to the file that it names and into it, and lead it to the copy. */
#include "identity/walk.h"

#include "core/syntax/wildcard.h"
#include "identity/mirror.h"

#include <string.h>

/* Scripts that start scripts. */
enum { DEEPEST_SCRIPT = 8 };

#define SHELLS "sh bash dash zsh ksh"
#define INTERPRETERS "perl julia Rscript lua luajit ruby node tclsh octave awk gawk"

bool program_is_among(const char *program, const char *names)
{
    const char *name = path_basename(program);
    size_t stem = strcspn(name, ".");
    size_t bare = stem;
    while (bare && strchr("0123456789-", name[bare - 1]))
        bare--;
    if (word_is_among(name, names))
        return true;
    return name[bare] && !path_has_extension(name, "sh py") &&
           (string_is_listed(name, stem, names) || string_is_listed(name, bare, names));
}

enum language language_of(const char *interpreter)
{
    return program_is_among(interpreter, SHELLS)          ? LANGUAGE_SHELL
           : program_is_among(interpreter, "python pypy") ? LANGUAGE_PYTHON
           : program_is_among(interpreter, INTERPRETERS)  ? LANGUAGE_OTHER
                                                          : LANGUAGE_NONE;
}

/* The interpreter that a script names, which it also adds. NULL if it names none. */
static const char *follow_first_line(struct walk *walk, const struct shell_scope *scope,
                                     const struct file *script, bool guessed)
{
    FOR_EACH_PART (word, script->interpreter, " \t") {
        if (!*word || *word == '-' || word_is_assignment(word) || program_is_among(word, "env"))
            continue;
        struct sighting program = walk_search(walk, scope, word);
        if (program.exists)
            walk_code(walk, scope, &program, guessed);
        return program.exists ? program.seen : walk_keep(walk, xstrdup(word));
    }
    return NULL;
}

/* The image of a script gets the text that this run needs, under its own name. */
static void put_script(struct walk *walk, const struct sighting *script, const char *text)
{
    if (!string_equals(text, walk_read(walk, script->file)) &&
        file_replace(script->file->real, text, strlen(text), 0700, IGNORED) < 0)
        walk->found->opaque = true;
    file_refresh(script->file);
}

static const char *submitted_text(const struct walk *walk, const struct sighting *script)
{
    struct file_table *files = walk->finder->files;
    AUTO_FREE char *copy =
        script->kept ? copy_path(files, pin_find(walk->finder->pins, script->path).version) : NULL;
    return walk_read(walk, copy ? file_find(files, copy) : script->file);
}

static void follow_shell_script(struct walk *walk, struct shell_scope *scope,
                                const struct sighting *script)
{
    const char *text = submitted_text(walk, script);
    bool editable = script->kept && script->file->real && *text &&
                    path_is_within(script->seen, walk->detour->root);
    const char *edited = walk->read.shell(walk, scope, text, editable);
    if (editable)
        put_script(walk, script, edited ? edited : text);
    walk->found->edits_scripts |= editable;
}

/* One text cannot suit calls from two directories, so it stays as submitted, and nothing is sure.
 */
static bool was_followed(struct walk *walk, const struct shell_scope *scope,
                         const struct sighting *script)
{
    const char *earlier = map_get(walk->visited, script->path);
    if (earlier && !string_equals(earlier, scope->directory) && script->kept &&
        script->file->real && *submitted_text(walk, script) && !walk->observes) {
        put_script(walk, script, submitted_text(walk, script));
        walk->found->opaque = true;
    }
    bool followed = TABLE_GET(walk->visited, script->path) != NULL;
    if (!followed)
        map_set(&walk->visited, script->path, scope->directory);
    return followed;
}

/* libtool's wrapper finds the real program in ways that are not worth following. */
static void follow_libtool(struct walk *walk, const struct shell_scope *scope,
                           const struct sighting *script)
{
    AUTO_FREE char *directory = path_directory(script->seen);
    AUTO_FREE char *name = xformat(".libs/%s", path_basename(script->seen));
    struct sighting program = walk_sight(walk, directory, name);
    if (program.exists)
        walk_code(walk, scope, &program, true);
}

void walk_script(struct walk *walk, const struct shell_scope *outer, const struct sighting *script,
                 struct script_call call)
{
    if (script->file->system || walk->depth >= DEEPEST_SCRIPT || was_followed(walk, outer, script))
        return;
    const char *named = call.interpreter || call.sharing
                            ? call.interpreter
                            : follow_first_line(walk, outer, script->file, call.guessed);
    const char *interpreter =
        named                                    ? named
        : path_has_extension(script->path, "py") ? "python3"
        : path_has_extension(script->path, "sh bash") || !strchr(path_basename(script->path), '.')
            ? "sh"
            : "";
    enum language language = call.sharing ? LANGUAGE_SHELL : language_of(interpreter);
    const char *text = submitted_text(walk, script);
    AUTO_SCOPE struct shell_scope own = scope_within(outer);
    struct shell_scope *scope = call.sharing ? call.sharing : &own;
    const char *outer_script = scope->script;
    scope->script = script->seen;
    own.arguments = call.arguments;
    own.lost |= call.guessed;
    walk->depth++;
    if (language == LANGUAGE_SHELL) {
        follow_shell_script(walk, scope, script);
        follow_libtool(walk, scope, script);
    } else if (walk->part >= PART_HOOK) {
        walk->read.source(walk, scope, interpreter, script->seen, text);
    }
    walk->depth--;
    scope->script = outer_script;
}

void walk_code(struct walk *walk, const struct shell_scope *scope, const struct sighting *sighting,
               bool guessed)
{
    enum role role = walk_role(walk, sighting);
    walk_add(walk, sighting, role, guessed);
    if (role == ROLE_SCRIPT)
        walk_script(walk, scope, sighting, (struct script_call){.guessed = guessed});
    else
        walk_add_libraries(walk, scope, sighting, guessed);
}

/* ---- Words ---- */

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

void walk_argument(struct walk *walk, const struct shell_scope *scope, struct word *word,
                   size_t offset, bool is_read)
{
    const char *name = word->value + offset;
    struct sighting sighting = walk_sight_word(walk, scope, name);
    if (walk->part == PART_BUILD && sighting.path && sighting.file->kind == FILE_DIRECTORY &&
        sighting.file->own)
        strings_add(&walk->found->directories, sighting.path);
    if (walk->part == PART_COMMAND && TABLE_GET(walk->prepared, sighting.path))
        set_add(&walk->found->prepared, sighting.path);
    /* As a class path, or LD_PRELOAD. */
    FOR_EACH_PART (entry, !sighting.exists && strchr(name, ':') ? name : NULL, ":") {
        struct sighting listed = walk_sight_word(walk, scope, entry);
        if (listed.exists && role_is_code(walk_role(walk, &listed)))
            walk_code(walk, scope, &listed, true);
    }
    if (!sighting.exists)
        return;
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

bool walk_is_result(const struct walk *walk, const char *path, const char *glob)
{
    FOR_EACH (metric, walk->spec->metrics) {
        if (!walk->launch || !is_wildcard(metric->from))
            continue;
        AUTO_FREE char *from = spec_text(metric->from, TEXT_PLAIN, walk->placeholders);
        const char *wildcard = from ? walk_sight(walk, walk->launch->directory, from).path : NULL;
        const char *file = wildcard ? walk_sight(walk, "/", path).path : NULL;
        const char *wide = file && glob ? walk_sight(walk, "/", glob).path : NULL;
        if (file && wildcard_matches(wildcard, file) && (!wide || wildcard_matches(wide, wildcard)))
            return true;
    }
    return false;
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
