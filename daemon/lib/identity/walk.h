/* walk.h - what the parts of dependencies.h share while they follow one run. */
#pragma once

#include "core/syntax/tokens.h"
#include "identity/dependencies.h"

/* Whose text is being followed. */
enum walk_part { PART_PREPARATION, PART_BUILD, PART_HOOK, PART_CLEAN_UP, PART_COMMAND };

struct walk;
struct shell_scope;

/* Scripts start commands, and commands start scripts. So the walk is given its readers of texts. */
struct readers {
    /* Lends the text with its replacements, or NULL if it has none. */
    const char *(*shell)(struct walk *walk, struct shell_scope *scope, const char *text,
                         bool editable);
    /* Any other language. `script` is NULL for text on a command line. */
    void (*source)(struct walk *walk, const struct shell_scope *scope, const char *interpreter,
                   const char *script, const char *text);
};

struct walk {
    struct readers read;
    struct finder *finder;
    const struct spec *spec;
    const struct placeholders *placeholders;
    struct dependencies *found;
    char *const *environment;
    const struct detour *detour;
    const struct launch *launch; /* NULL for a build */
    const char *run_directory;
    enum walk_part part;
    bool freezes_program;
    bool changes_checkout;    /* it runs git checkout or the like */
    struct text_map visited;  /* scripts, each followed once, with the directories of those calls */
    struct text_set prepared; /* what `setup` writes, once that is known */
    struct text_set deferred; /* functions that `setup` only defines, for the runs to call */
    bool observes;
    bool copies_files; /* the command at hand does, as cp */
    int depth;         /* of scripts */
    int nesting;       /* of shells, also those that are given their text */
    int words;         /* so far */
};

/* Takes over a text, which may be NULL, and lends it for as long as what is found. Equal ones are
 * kept once. Scopes, words and sightings own no texts, but point at these. */
const char *walk_keep(const struct walk *walk, char *text);
#define walk_format(walk, ...) walk_keep(walk, xformat(__VA_ARGS__))

/* What a shell knows at one place in a text. */
struct shell_scope {
    const struct shell_scope *outer;
    struct text_map variables; /* those set here */
    const char *directory;
    bool lost;              /* the directory is only a guess */
    const char *script;     /* $0, or NULL */
    char *const *arguments; /* $1 and on, or NULL */
};

#define AUTO_SCOPE __attribute__((cleanup(scope_clear)))
struct shell_scope scope_within(const struct shell_scope *outer);
void scope_clear(struct shell_scope *scope);
/* Lends it, or gives NULL. It may hold the marks below. */
const char *scope_get(const struct walk *walk, const struct shell_scope *scope, const char *name);

/* In a value: a piece that only the run will know, and that the value is one of several. */
#define MARK_UNKNOWN "\x01"
#define MARK_DOUBT "\x02"
const char *without_doubt(const struct walk *walk, const char *value);

struct word {
    struct token token; /* if it is from shell text */
    const char *value;
    bool exact;              /* it is surely that value */
    bool editable;           /* and we are able to replace it */
    const char *replacement; /* or NULL */
    bool extensible;         /* it is NAME=VALUE in a text that we can edit */
    const char *insertion;   /* for the start of that value, or NULL */
};
LIST_OF(word_list, struct word);

/* ---- walk_files.c ---- */

/* A path as the run would see it. */
struct sighting {
    const char *path;  /* of the original */
    const char *seen;  /* the same, or its image if the run goes through the mirror */
    struct file *file; /* whose contents count: the copy, if there is a detour to one */
    bool exists;       /* or did when it was pinned */
    bool staged;
    bool kept; /* and there is a detour */
};

struct sighting walk_sight(const struct walk *walk, const char *directory, const char *name);
/* A program: the first hit along PATH, unless the name is a path. */
struct sighting walk_search(const struct walk *walk, const struct shell_scope *scope,
                            const char *name);
/* Has the run reach it through the mirror from now on. */
void sighting_divert(const struct walk *walk, struct sighting *sighting);

/* Without "." and "..". The caller frees it. */
char *path_tidy(const char *directory, const char *name);

enum role role_by_name(const char *path);
/* Its role by its contents and name: one of code, or ROLE_ARGUMENT. */
enum role walk_role(const struct walk *walk, const struct sighting *sighting);
/* Records it, and lends the entry. NULL if it is of no concern. */
struct dependency *walk_add(struct walk *walk, const struct sighting *sighting, enum role role,
                            bool guessed);
/* Lends its entry, which starts as a copy of `fresh` if there is none. */
struct dependency *dependencies_put(struct dependencies *found, struct dependency fresh);
void walk_add_libraries(struct walk *walk, const struct shell_scope *scope,
                        const struct sighting *binary, bool guessed);
/* Appends the files below a directory, as they were pinned if they were. Returns false, and
 * appends nothing, if there are more than `most`. */
bool walk_list(const struct walk *walk, const char *directory, size_t most, struct strings *paths);
/* Lends a script's text; "" if it is too long to be one. */
const char *walk_read(const struct walk *walk, const struct file *file);

/* ---- walk_expansion.c ---- */

struct expansion {
    const char *value; /* with the marks above */
    bool splits;       /* a variable stands outside quotes */
    bool globs;
    /* Where the texts of its command substitutions start. */
    struct texts commands;
};

/* `depth` counts the defaults around it, as in ${A:-${B:-x}}. */
struct expansion expand_word(const struct walk *walk, struct arena *arena,
                             const struct shell_scope *scope, const char *start, const char *end,
                             int depth);

/* ---- walk_command.c ---- */

/* One simple command, after its expansions. */
void walk_command(struct walk *walk, struct shell_scope *scope, struct word *words, size_t count);

/* ---- walk_word.c: words ---- */

bool word_is_guess(const struct shell_scope *scope, const struct word *word, size_t offset);
struct sighting walk_sight_word(const struct walk *walk, const struct shell_scope *scope,
                                const char *name);
/* What is unchanged moves too if it `loads` something that may have changed. */
void walk_divert(struct walk *walk, struct word *word, size_t offset, struct sighting *sighting,
                 bool loads);
/* A word that is no program: it may still name one, or an input. */
void walk_argument(struct walk *walk, const struct shell_scope *scope, struct word *word,
                   size_t offset, bool is_read);
/* NAME=VALUE, which the programs that follow get too. */
void walk_assignment(struct walk *walk, struct shell_scope *scope, struct word *word);
/* Takes a name, or NAME=VALUE. */
bool is_search_variable(const char *name);
void walk_output(struct walk *walk, const struct shell_scope *scope, const char *name);
/* Whether a metric's `from` matches a file that was come upon in a directory, or by `glob`. A glob
 * that is narrower than the `from` may well stand for inputs. */
bool walk_is_result(const struct walk *walk, const char *path, const char *glob);

/* ---- walk_word.c: scripts ---- */

enum language { LANGUAGE_NONE, LANGUAGE_SHELL, LANGUAGE_PYTHON, LANGUAGE_OTHER };

struct script_call {
    const char *interpreter; /* as the command names it, or NULL */
    char *const *arguments;
    bool guessed;
    struct shell_scope *sharing; /* the scope of the shell that sources it, or NULL */
};

/* With or without a version or a flavour: mpirun.mpich. */
bool program_is_among(const char *program, const char *names);
enum language language_of(const char *interpreter);
void walk_script(struct walk *walk, const struct shell_scope *outer, const struct sighting *script,
                 struct script_call call);
/* Adds a program, script or library with all that it leads to. */
void walk_code(struct walk *walk, const struct shell_scope *scope, const struct sighting *sighting,
               bool guessed);

/* ---- The readers: walk_shell.c and walk_source.c ---- */

const char *walk_shell(struct walk *walk, struct shell_scope *scope, const char *text,
                       bool editable);
void walk_source(struct walk *walk, const struct shell_scope *scope, const char *interpreter,
                 const char *script, const char *text);
