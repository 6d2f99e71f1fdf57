/* dependencies.h - the files that a run executes and is known to read.
 * They are found by following its command through prefixes, shells, scripts, imports and the
 * loader. The same walk, given a mirror, also writes the spec that runs the kept copies. */
#pragma once

#include "identity/pins.h"
#include "launch/launch.h"

/* Below one path of `freeze`. */
enum { MOST_FILES_FROZEN = 10000 };

struct dependency {
    const char *path; /* absolute, and never within the mirror */
    enum role role;
    bool frozen;      /* `freeze` asks for a copy */
    bool is_read;     /* the command says so, as with -in */
    bool is_prepared; /* `setup` or the job script reads it */
    bool is_script;   /* an argument, by its name; it may still prove to be an output */
    bool partial;     /* it stands for more files, so a copy of it alone is of no use */
    bool guessed;     /* the run may reach it in another way than we think, or not at all */
    bool observed;    /* only the finder's `observed` leads to it */
    bool copied;      /* the run gets the mirror's copy, as far as we can see */
    /* If it is found by a search: LD_LIBRARY_PATH or PYTHONPATH, and the entry that finds it. */
    const char *search_variable;
    const char *search_directory;
};

TABLE_OF(dependency_table, struct dependency);

/* Starts as {0}. */
struct dependencies {
    struct arena arena;
    struct text_set texts; /* see walk_keep */
    struct dependency_table files;
    struct spec spec;           /* of a run: the given one, as it takes the detour */
    const char *program;        /* lent: the one that is measured, as far as one can be named */
    struct text_set written;    /* paths that the texts say they write */
    struct text_set named;      /* the same, and those that `setup` or the job script writes */
    struct strings directories; /* that were listed whole; of a build, those that it names */
    bool compiles;              /* something runs a compiler or a build tool before the runs */
    bool compiles_each_run;
    bool is_indirect;         /* it runs a script, an interpreter or a build tool */
    bool edits_scripts;       /* of the mirror, which must be done again before each run */
    struct text_set prepared; /* the paths that `setup` writes and the command names */
    const char *awaited;      /* the command's program, if it is not there yet */
    bool opaque; /* the environment may change on the way to the program, as in a container */
};

#define AUTO_DEPENDENCIES __attribute__((cleanup(dependencies_free)))
void dependencies_free(struct dependencies *dependencies);

/* How runs are led to the copies. */
struct detour {
    const char *root;             /* of the mirror */
    struct string_lists appended; /* to the end of each search variable */
    bool moves;                   /* they start in the mirror too */
};

TABLE_OF(import_table, struct dependencies);

/* Remembers what it has read, so that many configurations cost little more than one. */
struct finder {
    struct file_table *files;
    struct pins *pins; /* a file that is pinned still counts when it is gone */
    /* On the login node: `setup` has not run, and the system's files are not the job's. */
    bool before_job;
    const char *job_script; /* its text, or NULL */
    struct texts observed;  /* code that runs were seen to open */

    struct string_lists answers; /* see finder_recall */
    struct import_table imports; /* of Python scripts */
    enum maybe libraries_gone;   /* whether any that has a copy is */
};

/* Lends the answer to a question. If there is none yet it returns false, and the caller fills it.
 */
bool finder_recall(struct finder *finder, struct strings **answer, const char *question, ...)
    PRINTF_LIKE(3);
void finder_forget(struct finder *finder);

/* For finding what all runs of a spec share: no file is named after this repetition. */
struct placeholders placeholders_of_any_run(const struct spec *spec);

/* `detour` may be NULL. With one, the spec that is found suits only the run in `placeholders`. */
void dependencies_of_run(struct finder *finder, const struct spec *spec,
                         const struct placeholders *placeholders, const struct launch *launch,
                         const struct detour *detour, struct dependencies *found);
/* The sources that the spec's `build` names, and the tops of its git work trees. Without that key,
 * those of whatever else may compile. */
void dependencies_of_build(struct finder *finder, const struct spec *spec, char *const *environment,
                           struct dependencies *found);
