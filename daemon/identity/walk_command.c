/* walk_command.c - follow the words of one command to the programs and files that they name. */
#include "identity/walk.h"

#include "identity/mirror.h"
#include "launch/spec.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* Scripts that start scripts. */
enum { DEEPEST_SCRIPT = 8 };

#define PREFIXES                                                                                   \
    "env time taskset numactl nice ionice chrt nohup setsid stdbuf timeout flock xargs perf "      \
    "valgrind ltrace strace hwloc-bind likwid-pin likwid-perfctr"
#define LAUNCHERS "mpirun mpiexec srun orterun prterun aprun jsrun ibrun"
#define SHELLS "sh bash dash zsh ksh"
#define INTERPRETERS "perl julia Rscript lua luajit ruby node tclsh octave awk gawk"
#define COMPILERS                                                                                  \
    "make gmake cmake ninja meson scons cargo pip cc gcc g++ c++ clang clang++ gfortran icc icx "  \
    "icpx ifort ifx nvcc hipcc ftn CC mpicc mpicxx mpic++ mpifort mpif90 mpiicc mpiifort"
#define READING_NOTHING "echo printf test [ [[ ls stat kill exit return wait ulimit umask trap"
#define WRITING_ALL "rm touch tee mv truncate mkdir rmdir"
#define WRITING_THE_LAST "cp ln install rsync sbcast"
#define CHANGING_THE_ENVIRONMENT "module ml conda spack eval unset sudo ssh"
#define CHANGING_THE_CHECKOUT "checkout switch pull reset apply stash merge rebase"

/* Whether the program is among them, with or without a version or a flavour: mpirun.mpich. */
static bool is_among(const char *program, const char *names)
{
    const char *name = path_basename(program);
    size_t stem = strcspn(name, ".");
    size_t bare = stem;
    while (bare && strchr("0123456789-", name[bare - 1]))
        bare--;
    if (string_is_listed(name, strlen(name), names))
        return true;
    return name[bare] && !path_has_extension(name, "sh py") &&
           (string_is_listed(name, stem, names) || string_is_listed(name, bare, names));
}

enum language { LANGUAGE_NONE, LANGUAGE_SHELL, LANGUAGE_PYTHON, LANGUAGE_OTHER };

static enum language language_of(const char *interpreter)
{
    return is_among(interpreter, SHELLS)          ? LANGUAGE_SHELL
           : is_among(interpreter, "python pypy") ? LANGUAGE_PYTHON
           : is_among(interpreter, INTERPRETERS)  ? LANGUAGE_OTHER
                                                  : LANGUAGE_NONE;
}

static bool is_assignment(const char *word)
{
    size_t length = 0;
    while (isalpha((unsigned char)word[length]) || word[length] == '_' ||
           (length && isdigit((unsigned char)word[length])))
        length++;
    return length && word[length] == '=';
}

/* ---- Scripts ---- */

/* The interpreter that a script names, which it also adds. NULL if it names none. */
static char *follow_first_line(struct walk *walk, const struct scope *scope,
                               const struct file *script, bool guessed)
{
    AUTO_FREE char *line = xstrdup(script->interpreter);
    for (char *rest = line; rest;) {
        const char *word = strsep(&rest, " \t");
        if (!*word || *word == '-' || is_assignment(word) || is_among(word, "env"))
            continue;
        AUTO_SIGHTING struct sighting program = strchr(word, '/')
                                                    ? walk_sight(walk, "/", word)
                                                    : walk_search(walk, scope, "PATH", word);
        if (program.exists)
            walk_code(walk, scope, &program, guessed);
        return xstrdup(program.exists ? program.seen : word);
    }
    return NULL;
}

/* An edited text goes beside the copy, so that it finds the same files beside itself. */
static char *save_edited_script(const struct sighting *script, const char *text)
{
    char hash[SHA256_HEX_SIZE];
    struct error ignored;
    hash_text(text, strlen(text), hash);
    AUTO_FREE char *directory = path_directory(script->seen);
    AUTO_FREE char *path = xformat("%s/.%.8s-%s", directory, hash, path_basename(script->seen));
    struct stat status;
    bool saved =
        lstat(path, &status) == 0 || file_replace(path, text, strlen(text), 0700, &ignored) == 0;
    return saved ? xstrdup(path) : NULL;
}

struct call {
    const char *interpreter; /* as the command names it, or NULL */
    char *const *arguments;
    bool guessed;
    bool editable;         /* the word that names the script can be replaced */
    struct scope *sharing; /* the scope of the shell that sources it, or NULL */
};

/* Returns the path of an edited script to run in its place, or NULL. */
static char *follow_script(struct walk *walk, const struct scope *outer,
                           const struct sighting *script, struct call call)
{
    if (script->file->system || walk->depth >= DEEPEST_SCRIPT || field(walk->visited, script->path))
        return NULL;
    put_bool(walk->visited, script->path, true);
    AUTO_FREE char *named = call.interpreter || call.sharing
                                ? NULL
                                : follow_first_line(walk, outer, script->file, call.guessed);
    const char *interpreter =
        call.interpreter                         ? call.interpreter
        : named                                  ? named
        : path_has_extension(script->path, "py") ? "python3"
        : path_has_extension(script->path, "sh bash") || !strchr(path_basename(script->path), '.')
            ? "sh"
            : "";
    enum language language = call.sharing ? LANGUAGE_SHELL : language_of(interpreter);
    const char *text = walk_read(walk, script->file);
    AUTO_SCOPE struct scope own = scope_within(outer);
    struct scope *scope = call.sharing ? call.sharing : &own;
    const char *outer_script = scope->script;
    scope->script = script->seen;
    own.arguments = call.arguments;
    own.lost |= call.guessed;
    AUTO_FREE char *edited = NULL;
    walk->depth++;
    if (language == LANGUAGE_SHELL) {
        edited = walk_shell(walk, scope, text, call.editable && script->kept);
    } else if (language == LANGUAGE_PYTHON) {
        const struct file *running = file_find(walk->finder->files, script->seen);
        AUTO_FREE char *directory = path_directory(running->real ? running->real : script->seen);
        walk_python(walk, scope, interpreter, directory, script->seen, text);
    } else if (walk->part >= PART_HOOK) {
        walk_literals(walk, scope, script->seen, text);
    }
    walk->depth--;
    scope->script = outer_script;
    if (!edited)
        return NULL;
    /* Each call of it needs the edited one. */
    char *path = save_edited_script(script, edited);
    json_object_object_del(walk->visited, script->path);
    walk->found->opaque |= !path;
    return path;
}

void walk_code(struct walk *walk, const struct scope *scope, const struct sighting *sighting,
               bool guessed)
{
    enum role role = walk_role(walk, sighting);
    walk_add(walk, sighting, role, guessed);
    if (role == ROLE_SCRIPT)
        free(follow_script(walk, scope, sighting, (struct call){.guessed = guessed}));
    else
        walk_add_libraries(walk, scope, sighting, guessed);
}

/* ---- Words ---- */

static void replace(struct word *word, size_t offset, const char *path)
{
    free(word->replacement);
    word->replacement = xformat("%.*s%s", (int)offset, word->value, path);
}

static bool has_changed(const struct walk *walk, const struct sighting *sighting)
{
    struct file_table *files = walk->finder->files;
    return !file_has_version(files, file_find(files, sighting->path),
                             pin_find(walk->finder->pins, sighting->path).version);
}

/* What is unchanged moves too if it may load something that has changed. Returns whether the word
 * now names the copy. */
static bool divert(struct walk *walk, struct word *word, size_t offset, struct sighting *sighting,
                   bool loads)
{
    if (!sighting->kept || sighting->staged || !word->editable ||
        !(loads || has_changed(walk, sighting)))
        return false;
    sighting_divert(walk, sighting);
    replace(word, offset, sighting->seen);
    return true;
}

/* Where the start of a path is unknown, its end may still be found here or beside the script. */
static struct sighting sight_word(const struct walk *walk, const struct scope *scope,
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
    sighting_clear(&sighting);
    AUTO_FREE char *directory = path_directory(scope->script);
    return walk_sight(walk, directory, unknown + 2);
}

static bool is_guess(const struct scope *scope, const struct word *word, size_t offset)
{
    return !word->exact || (scope->lost && word->value[offset] != '/');
}

static void note_directory(struct walk *walk, const struct sighting *sighting)
{
    if (walk->part == PART_BUILD && sighting->file && sighting->file->kind == FILE_DIRECTORY &&
        sighting->file->own)
        strings_add(&walk->found->directories, sighting->path);
}

void walk_argument(struct walk *walk, const struct scope *scope, struct word *word, size_t offset,
                   bool is_read)
{
    const char *name = word->value + offset;
    AUTO_SIGHTING struct sighting sighting = sight_word(walk, scope, name);
    note_directory(walk, &sighting);
    if (!sighting.exists)
        return;
    bool is_code = role_is_code(walk_role(walk, &sighting));
    /* A bare word may be a mere option that a program here happens to share its name with. */
    bool guessed = is_guess(scope, word, offset) || (is_code && !strpbrk(name, "/."));
    if (!guessed)
        divert(walk, word, offset, &sighting, is_code);
    if (is_code) {
        walk_code(walk, scope, &sighting, guessed);
        return;
    }
    struct dependency *dependency = walk_add(walk, &sighting, ROLE_ARGUMENT, guessed);
    if (dependency)
        dependency->is_read |= is_read;
}

void walk_output(struct walk *walk, const struct scope *scope, const char *name)
{
    if (strchr(name, *MARK_UNKNOWN) || !*name)
        return;
    AUTO_SIGHTING struct sighting sighting = walk_sight(walk, scope->directory, name);
    if (!sighting.path || sighting.staged)
        return;
    put_bool(walk->found->named, sighting.path, true);
    if (walk->part != PART_CLEAN_UP || !sighting.exists ||
        !role_is_code(walk_role(walk, &sighting)))
        put_bool(walk->found->written, sighting.path, true);
}

/* Entries that lead to copies become their images, so the order of the search stays. */
static void divert_search_path(const struct walk *walk, const struct scope *scope,
                               struct word *word, size_t offset)
{
    const char *root = walk->detour->root;
    AUTO_FREE char *copy = xstrdup(word->value + offset);
    AUTO_STRINGS struct strings entries = {0};
    for (char *rest = *copy ? copy : NULL; rest;) {
        const char *entry = strsep(&rest, ":");
        AUTO_FREE char *directory = path_tidy(scope->directory, entry);
        bool mirrored = !path_is_within(directory, root) && mirror_has_directory(root, directory);
        strings_add_owned(&entries, mirrored ? mirror_path(root, directory) : xstrdup(entry));
    }
    AUTO_FREE char *name = xstrndup(word->value, offset - 1);
    json_object *appended = field(walk->detour->appended, name);
    for (size_t i = 0; i < list_length(appended); i++)
        if (!strings_contain(&entries, list_text(appended, i)))
            strings_add(&entries, list_text(appended, i));
    AUTO_FREE char *joined = strings_join(&entries, ":");
    if (!string_equals(joined, word->value + offset))
        replace(word, offset, joined);
}

void walk_assignment(struct walk *walk, struct scope *scope, struct word *word)
{
    size_t offset = strcspn(word->value, "=") + 1;
    AUTO_FREE char *name = xstrndup(word->value, offset - 1);
    if (!is_among(name, "LD_LIBRARY_PATH PYTHONPATH"))
        walk_argument(walk, scope, word, offset, false);
    else if (walk->detour && word->editable && !scope->lost)
        divert_search_path(walk, scope, word, offset);
    AUTO_FREE char *value = xformat("%s%s", word->exact ? "" : MARK_DOUBT,
                                    (word->replacement ? word->replacement : word->value) + offset);
    scope_set(scope, name, value);
}

/* ---- Commands ---- */

struct reader {
    struct walk *walk;
    struct scope *scope;
    struct word *words;
    size_t count, at;
    bool wants_program;
    char *interpreter; /* the last one named */
    bool wants_script;
};

static const char *word_at(const struct reader *reader, size_t position)
{
    return position < reader->count ? reader->words[position].value : "";
}

static void name_program(struct walk *walk, const struct sighting *sighting)
{
    struct dependencies *found = walk->found;
    int64_t position = field_int(found->positions, sighting->path, -1);
    if (walk->part != PART_COMMAND || position < 0 || walk->depth)
        return;
    if (walk->freezes_program)
        found->items[position].frozen = true;
    walk->freezes_program = false;
    if (!found->program ||
        (file_find(walk->finder->files, found->program)->system && !sighting->file->system))
        found->program = found->items[position].path;
}

static void run_script(struct reader *reader, struct sighting *script, struct call call)
{
    struct word *word = &reader->words[reader->at];
    AUTO_STRINGS struct strings arguments = {0};
    for (size_t i = reader->at + 1; i < reader->count; i++)
        strings_add(&arguments, reader->words[i].value);
    call.arguments = arguments.items;
    call.editable = !call.guessed && divert(reader->walk, word, 0, script, true);
    walk_add(reader->walk, script, ROLE_SCRIPT, call.guessed);
    AUTO_FREE char *edited = follow_script(reader->walk, reader->scope, script, call);
    if (edited)
        replace(word, 0, edited);
}

/* Returns whether the word was the interpreter's to take. */
static bool read_for_interpreter(struct reader *reader)
{
    struct walk *walk = reader->walk;
    struct word *word = &reader->words[reader->at];
    enum language language = language_of(reader->interpreter);
    const char *option = word_at(reader, reader->at - 1);
    int letter = *option == '-' && option[1] != '-' ? option[strlen(option) - 1] : 0;
    if (*word->value == '-')
        return true;
    reader->wants_script = false;
    if (language == LANGUAGE_SHELL && letter == 'c') {
        AUTO_SCOPE struct scope scope = scope_within(reader->scope);
        word->replacement = walk_shell(walk, &scope, word->value, word->editable);
    } else if (language == LANGUAGE_PYTHON && (letter == 'c' || letter == 'm')) {
        AUTO_FREE char *text = xformat("%s%s", letter == 'm' ? "import " : "", word->value);
        walk_python(walk, reader->scope, reader->interpreter, reader->scope->directory, NULL, text);
    } else if (language == LANGUAGE_OTHER && letter == 'e') {
        walk_literals(walk, reader->scope, NULL, word->value);
    } else {
        AUTO_SIGHTING struct sighting script = sight_word(walk, reader->scope, word->value);
        /* awk's first word is its program, and what follows is data. */
        reader->wants_script = !script.exists && !is_among(reader->interpreter, "awk gawk");
        if (!script.exists)
            return false;
        run_script(reader, &script,
                   (struct call){.interpreter = reader->interpreter,
                                 .guessed = is_guess(reader->scope, word, 0)});
        name_program(walk, &script);
    }
    return true;
}

static bool is_runnable(const struct sighting *sighting)
{
    return sighting->exists && (sighting->file->executable || sighting->file->kind == FILE_MISSING);
}

static struct sighting sight_program(const struct reader *reader, const char *name)
{
    const struct walk *walk = reader->walk;
    bool bare = !strpbrk(name, "/" MARK_UNKNOWN);
    struct sighting sighting = bare ? walk_search(walk, reader->scope, "PATH", name)
                                    : sight_word(walk, reader->scope, name);
    if (is_runnable(&sighting) || !reader->wants_program)
        return sighting;
    sighting_clear(&sighting);
    /* mpirun looks here too; and a command's first word is found beside the campaign file. */
    if (bare && reader->at)
        return walk_sight(walk, reader->scope->directory, name);
    return !bare && !reader->at && !walk->depth && walk->launch &&
                   !strings_contain(&walk->launch->staging.generated,
                                    name + 2 * string_starts(name, "./"))
               ? walk_sight(walk, walk->launch->home, name)
               : sighting;
}

static void note_effects(struct reader *reader, const char *program)
{
    struct walk *walk = reader->walk;
    const char *next = word_at(reader, reader->at + 1);
    if (is_among(program, COMPILERS) && walk->part != PART_CLEAN_UP) {
        walk->found->compiles = true;
        walk->found->compiles_each_run |= walk->part >= PART_HOOK;
        for (size_t i = reader->at; i < reader->count; i++)
            if (string_equals(word_at(reader, i), "-o"))
                walk_output(walk, reader->scope, word_at(reader, i + 1));
    }
    if (is_among(program, "make gmake") && walk->part == PART_BUILD)
        walk_argument(walk, reader->scope, &(struct word){.value = "Makefile"}, 0, false);
    if (is_among(program, WRITING_THE_LAST) ||
        (is_among(program, "sed perl") && string_starts(next, "-i")))
        walk_output(walk, reader->scope, word_at(reader, reader->count - 1));
    for (size_t i = reader->at + 1; is_among(program, "git") && i < reader->count; i++)
        walk->changes_checkout |= is_among(word_at(reader, i), CHANGING_THE_CHECKOUT);
    walk->changes_checkout |= is_among(program, "patch");
    walk->found->opaque |= is_among(program, "env") && *next == '-' && walk->part == PART_COMMAND;
}

/* Returns whether the word names a program. */
static bool read_program(struct reader *reader)
{
    struct walk *walk = reader->walk;
    struct word *word = &reader->words[reader->at];
    if (reader->wants_program)
        note_effects(reader, word->value);
    AUTO_SIGHTING struct sighting program = sight_program(reader, word->value);
    bool is_prefix = is_among(word->value, PREFIXES " " LAUNCHERS);
    if (!is_runnable(&program)) {
        reader->wants_program &= reader->at || is_prefix;
        return false;
    }
    /* A newer launcher does not make another program. */
    if (is_among(word->value, LAUNCHERS) && !program.file->own) {
        reader->wants_program = true;
        return true;
    }
    bool guessed = !word->exact ||
                   (reader->scope->lost && *word->value != '/' && strchr(word->value, '/')) ||
                   (!reader->wants_program && !strchr(word->value, '/'));
    bool interprets = language_of(word->value) != LANGUAGE_NONE;
    if (walk_role(walk, &program) == ROLE_SCRIPT || program.file->kind == FILE_DATA) {
        run_script(reader, &program, (struct call){.guessed = guessed});
    } else {
        if (!guessed)
            divert(walk, word, 0, &program, !interprets);
        walk_code(walk, reader->scope, &program, guessed);
    }
    if (!is_prefix && !interprets && !guessed)
        name_program(walk, &program);
    reader->wants_program = is_prefix;
    if (interprets) {
        free(reader->interpreter);
        reader->interpreter = xstrdup(program.seen);
        reader->wants_script = true;
    }
    return true;
}

static void read_option(struct reader *reader)
{
    struct word *word = &reader->words[reader->at];
    const char *equals = strchr(word->value, '=');
    bool enters = reader->wants_program &&
                  string_is_listed(word->value, strlen(word->value), "-C -wdir --wdir -wd --chdir");
    if (enters && reader->at + 1 < reader->count) {
        char *directory = path_tidy(reader->scope->directory, word_at(reader, ++reader->at));
        free(reader->scope->directory);
        reader->scope->directory = directory;
    } else if (equals) {
        walk_argument(reader->walk, reader->scope, word, (size_t)(equals + 1 - word->value), false);
    }
}

static void read_word(struct reader *reader)
{
    struct word *word = &reader->words[reader->at];
    const char *option = word_at(reader, reader->at - 1);
    if (reader->wants_script && read_for_interpreter(reader))
        return;
    if (*word->value == '-') {
        read_option(reader);
    } else if (is_assignment(word->value) && reader->wants_program) {
        walk_assignment(reader->walk, reader->scope, word);
    } else if (is_assignment(word->value)) {
        walk_argument(reader->walk, reader->scope, word, strcspn(word->value, "=") + 1, false);
    } else if (!*word->value || (isdigit((unsigned char)*word->value) && reader->at) ||
               (!reader->wants_program && strchr(word->value, '/')) || !read_program(reader)) {
        bool is_input = string_is_listed(option, strlen(option), "-in -input --input");
        walk_argument(reader->walk, reader->scope, word, 0, is_input);
    }
}

/* Returns whether it was a command that starts no program of interest. */
static bool read_plain_command(struct reader *reader, struct scope *shell)
{
    const char *name = word_at(reader, reader->at);
    if (strchr(name, '/'))
        return false;
    if (string_equals(name, ".") || string_equals(name, "source")) {
        reader->at++;
        AUTO_SIGHTING struct sighting script =
            sight_word(reader->walk, reader->scope, word_at(reader, reader->at));
        if (script.exists)
            run_script(reader, &script,
                       (struct call){.sharing = shell,
                                     .guessed = is_guess(shell, &reader->words[reader->at], 0)});
        reader->walk->found->opaque |= reader->walk->part == PART_COMMAND && !script.exists;
        return true;
    }
    reader->walk->found->opaque |=
        reader->walk->part == PART_COMMAND && is_among(name, CHANGING_THE_ENVIRONMENT);
    for (size_t i = reader->at + 1; is_among(name, WRITING_ALL) && i < reader->count; i++)
        walk_output(reader->walk, reader->scope, word_at(reader, i));
    return is_among(name, READING_NOTHING " " WRITING_ALL);
}

void walk_command(struct walk *walk, struct scope *scope, struct word *words, size_t count)
{
    size_t assignments = 0;
    while (assignments < count && is_assignment(words[assignments].value))
        assignments++;
    AUTO_SCOPE struct scope own = scope_within(scope);
    for (size_t i = 0; i < assignments; i++)
        walk_assignment(walk, assignments == count ? scope : &own, &words[i]);
    struct reader reader = {walk, &own, words + assignments, count - assignments,
                            .wants_program = true};
    if (reader.count && !read_plain_command(&reader, scope))
        for (; reader.at < reader.count; reader.at++)
            read_word(&reader);
    free(reader.interpreter);
}
