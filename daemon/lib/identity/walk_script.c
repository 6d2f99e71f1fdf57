/* walk_script.c - follow a script, in the language of its interpreter. */
#include "identity/walk.h"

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
