/* walk_command.c - follow the words of one command to the programs and files that they name. */
#include "identity/walk.h"

#include "core/syntax/launcher_line.h"
#include "launch/functions.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#define COMPILERS                                                                                  \
    "make gmake cmake ninja meson scons cargo pip cc gcc g++ c++ clang clang++ gfortran icc icx "  \
    "icpx ifort ifx nvcc hipcc ftn CC mpicc mpicxx mpic++ mpifort mpif90 mpiicc mpiifort"
#define READING_NOTHING "echo printf test [ [[ ls stat kill exit return wait ulimit umask trap"
#define WRITING_ALL "rm touch tee mv truncate mkdir rmdir"
#define WRITING_THE_LAST "cp ln install rsync sbcast"
#define CHANGING_THE_ENVIRONMENT "module ml conda spack eval unset sudo ssh"
#define CHANGING_THE_CHECKOUT "checkout switch pull reset apply stash merge rebase"

struct reader {
    struct walk *walk;
    struct shell_scope *scope;
    struct word *words;
    size_t count, at;
    bool wants_program;
    const char *interpreter; /* the last one named */
    bool wants_script;
};

static const char *word_at(const struct reader *reader, size_t position)
{
    return position < reader->count ? reader->words[position].value : "";
}

static void name_program(struct walk *walk, const struct sighting *sighting)
{
    struct dependencies *found = walk->found;
    struct dependency *dependency = TABLE_GET(found->files, sighting->path);
    if (walk->part != PART_COMMAND || !dependency || walk->depth)
        return;
    dependency->frozen |= walk->freezes_program;
    walk->freezes_program = false;
    if (!found->program ||
        (file_find(walk->finder->files, found->program)->system && !sighting->file->system))
        found->program = dependency->path;
}

static void run_script(struct reader *reader, struct sighting *script, struct script_call call)
{
    struct word *word = &reader->words[reader->at];
    AUTO_STRINGS struct strings arguments = {0};
    for (struct word *next = word + 1; next < reader->words + reader->count; next++) {
        strings_add(&arguments, next->value);
        /* The script may put a directory before a bare name. */
        next->exact &= script->file->kind != FILE_SCRIPT || strchr(next->value, '/');
    }
    call.arguments = arguments.items;
    if (!call.guessed)
        walk_divert(reader->walk, word, 0, script, true);
    walk_add(reader->walk, script, ROLE_SCRIPT, call.guessed);
    walk_script(reader->walk, reader->scope, script, call);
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
        AUTO_SCOPE struct shell_scope scope = scope_within(reader->scope);
        word->replacement = walk->read.shell(walk, &scope, word->value, word->editable);
    } else if (language == LANGUAGE_PYTHON && (letter == 'c' || letter == 'm')) {
        AUTO_FREE char *text = xformat("%s%s", letter == 'm' ? "import " : "", word->value);
        walk->read.source(walk, reader->scope, reader->interpreter, NULL, text);
    } else if (language == LANGUAGE_OTHER && letter == 'e') {
        walk->read.source(walk, reader->scope, reader->interpreter, NULL, word->value);
    } else {
        struct sighting script = walk_sight_word(walk, reader->scope, word->value);
        /* awk's first word is its program, and what follows is data. */
        reader->wants_script = !script.exists && !program_is_among(reader->interpreter, "awk gawk");
        if (!script.exists)
            return false;
        run_script(reader, &script,
                   (struct script_call){.interpreter = reader->interpreter,
                                        .guessed = word_is_guess(reader->scope, word, 0)});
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
    struct sighting sighting =
        bare ? walk_search(walk, reader->scope, name) : walk_sight_word(walk, reader->scope, name);
    if (is_runnable(&sighting) || !reader->wants_program)
        return sighting;
    /* mpirun looks here too; and a command's first word is found beside the campaign file. */
    if (bare && reader->at)
        return walk_sight(walk, reader->scope->directory, name);
    return !bare && !reader->at && !walk->depth && walk->launch &&
                   !FIND(walk->launch->staging.templates, name + 2 * string_starts(name, "./"))
               ? walk_sight(walk, walk->launch->home, name)
               : sighting;
}

static void note_effects(struct reader *reader, const char *program)
{
    struct walk *walk = reader->walk;
    const char *next = word_at(reader, reader->at + 1);
    bool only_tells = word_is_among(next, "--version -v -V -dumpversion --showme -show --help") ||
                      (program_is_among(program, "pip") && !string_equals(next, "install"));
    if (program_is_among(program, COMPILERS) && !only_tells && walk->part != PART_CLEAN_UP) {
        walk->found->compiles = true;
        walk->found->compiles_each_run |= walk->part >= PART_HOOK;
        for (size_t i = reader->at; i < reader->count; i++)
            if (string_equals(word_at(reader, i), "-o"))
                walk_output(walk, reader->scope, word_at(reader, i + 1));
    }
    if (program_is_among(program, "make gmake") && walk->part == PART_BUILD)
        walk_argument(walk, reader->scope, &(struct word){.value = "Makefile"}, 0, false);
    if (program_is_among(program, WRITING_THE_LAST) ||
        (program_is_among(program, "sed perl") && string_starts(next, "-i")))
        walk_output(walk, reader->scope, word_at(reader, reader->count - 1));
    for (size_t i = reader->at + 1; program_is_among(program, "git") && i < reader->count; i++)
        walk->changes_checkout |= program_is_among(word_at(reader, i), CHANGING_THE_CHECKOUT);
    walk->changes_checkout |= program_is_among(program, "patch");
    walk->found->opaque |=
        program_is_among(program, "env") && *next == '-' && walk->part == PART_COMMAND;
}

/* Returns whether the word names a program. */
static bool read_program(struct reader *reader)
{
    struct walk *walk = reader->walk;
    struct word *word = &reader->words[reader->at];
    if (reader->wants_program)
        note_effects(reader, word->value);
    struct sighting program = sight_program(reader, word->value);
    bool is_prefix = program_is_among(word->value, PREFIX_NAMES " " LAUNCHER_NAMES);
    if (!is_runnable(&program)) {
        if (reader->wants_program && walk->part == PART_COMMAND && !walk->depth &&
            !walk->found->awaited && !program.staged && strchr(word->value, '/'))
            walk->found->awaited = program.path;
        walk->found->is_indirect |=
            reader->wants_program && walk->part == PART_COMMAND &&
            (!word->exact || reader->scope->lost || string_equals(word->value, "eval"));
        reader->wants_program &= reader->at || is_prefix;
        return false;
    }
    /* A newer launcher does not make another program. */
    if (program_is_among(word->value, LAUNCHER_NAMES) && !program.file->own) {
        reader->wants_program = true;
        return true;
    }
    bool guessed = !word->exact ||
                   (reader->scope->lost && *word->value != '/' && strchr(word->value, '/')) ||
                   (!reader->wants_program && !strchr(word->value, '/'));
    bool interprets = language_of(word->value) != LANGUAGE_NONE;
    bool is_script = walk_role(walk, &program) == ROLE_SCRIPT || program.file->kind == FILE_DATA;
    walk->found->is_indirect |=
        walk->part == PART_COMMAND && !guessed &&
        (interprets || program_is_among(word->value, "java ctest make gmake"));
    if (is_script && interprets) {
        /* A shim, as pyenv's, which has to stay where it is. */
        walk_add(walk, &program, ROLE_SCRIPT, guessed);
    } else if (is_script) {
        run_script(reader, &program, (struct script_call){.guessed = guessed});
    } else {
        if (!guessed)
            walk_divert(walk, word, 0, &program, !interprets);
        walk_code(walk, reader->scope, &program, guessed);
    }
    if (!is_prefix && !interprets && !guessed)
        name_program(walk, &program);
    reader->wants_program = is_prefix;
    if (interprets) {
        reader->interpreter = program.seen;
        reader->wants_script = true;
    }
    return true;
}

static void read_option(struct reader *reader)
{
    struct word *word = &reader->words[reader->at];
    const char *equals = strchr(word->value, '=');
    bool enters =
        reader->wants_program && word_is_among(word->value, "-C -wdir --wdir -wd --chdir");
    if (enters && reader->at + 1 < reader->count)
        reader->scope->directory = walk_keep(
            reader->walk, path_tidy(reader->scope->directory, word_at(reader, ++reader->at)));
    else if (equals)
        walk_argument(reader->walk, reader->scope, word, (size_t)(equals + 1 - word->value), false);
}

static void read_word(struct reader *reader)
{
    struct word *word = &reader->words[reader->at];
    const char *option = word_at(reader, reader->at - 1);
    if (reader->wants_script && read_for_interpreter(reader))
        return;
    if (*word->value == '-') {
        read_option(reader);
    } else if (word_is_assignment(word->value) && reader->wants_program) {
        walk_assignment(reader->walk, reader->scope, word);
    } else if (word_is_assignment(word->value)) {
        walk_argument(reader->walk, reader->scope, word, strcspn(word->value, "=") + 1, false);
    } else if (!*word->value || (isdigit((unsigned char)*word->value) && reader->at) ||
               (!reader->wants_program && strchr(word->value, '/')) || !read_program(reader)) {
        bool is_input = word_is_among(option, "-in -input --input");
        walk_argument(reader->walk, reader->scope, word, 0, is_input);
    }
}

/* Returns whether it was a command that starts no program of interest. */
static bool read_plain_command(struct reader *reader, struct shell_scope *shell)
{
    const char *name = word_at(reader, reader->at);
    if (strchr(name, '/'))
        return false;
    /* Ours, which only defines things. */
    if (string_equals(name, "eval") && reader->count == 2 && reader->words[1].token.start) {
        AUTO_FREE char *text = token_text(reader->words[1].token);
        if (string_starts(text, "\"${" UNNAMED_DEFINITIONS))
            return true;
    }
    if (string_equals(name, ".") || string_equals(name, "source")) {
        reader->at++;
        struct sighting script =
            walk_sight_word(reader->walk, reader->scope, word_at(reader, reader->at));
        if (script.exists)
            run_script(reader, &script,
                       (struct script_call){
                           .sharing = shell,
                           .guessed = word_is_guess(shell, &reader->words[reader->at], 0)});
        reader->walk->found->opaque |= reader->walk->part == PART_COMMAND && !script.exists;
        return true;
    }
    reader->walk->found->opaque |=
        reader->walk->part == PART_COMMAND && program_is_among(name, CHANGING_THE_ENVIRONMENT);
    for (size_t i = reader->at + 1; program_is_among(name, WRITING_ALL) && i < reader->count; i++)
        walk_output(reader->walk, reader->scope, word_at(reader, i));
    return program_is_among(name, READING_NOTHING " " WRITING_ALL);
}

void walk_command(struct walk *walk, struct shell_scope *scope, struct word *words, size_t count)
{
    size_t assignments = 0;
    while (assignments < count && word_is_assignment(words[assignments].value))
        assignments++;
    AUTO_SCOPE struct shell_scope own = scope_within(scope);
    for (size_t i = 0; i < assignments; i++)
        walk_assignment(walk, assignments == count ? scope : &own, &words[i]);
    struct reader reader = {walk, &own, words + assignments, count - assignments,
                            .wants_program = true};
    walk->copies_files = reader.count && program_is_among(word_at(&reader, 0), WRITING_THE_LAST);
    if (reader.count && !read_plain_command(&reader, scope))
        for (; reader.at < reader.count; reader.at++)
            read_word(&reader);
}
