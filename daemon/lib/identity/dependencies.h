/* dependencies.h - the files that a run executes and is known to read.
 * They are found by following its command through prefixes, shells, scripts, imports and the
 * loader. The same walk, given a mirror, also writes the spec that runs the kept copies. */
#pragma once

#include "identity/pins.h"
#include "launch/launch.h"

/* Below one path of `freeze`. */
enum { MOST_FILES_FROZEN = 10000 };

struct dependency {
    char *path; /* absolute, and never within the mirror */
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
    char *search_directory;
};

struct dependencies {
    struct dependency *items;
    size_t count;
    json_object *positions;     /* by path */
    const char *program;        /* lent: the one that is measured, as far as one can be named */
    json_object *written;       /* paths that the texts say they write */
    json_object *named;         /* the same, and those that `setup` or the job script writes */
    struct strings directories; /* that were listed whole; of a build, those that it names */
    bool compiles;              /* something runs a compiler or a build tool before the runs */
    bool compiles_each_run;
    bool is_indirect;      /* it runs a script, an interpreter or a build tool */
    bool edits_scripts;    /* of the mirror, which must be done again before each run */
    json_object *prepared; /* the paths that `setup` writes and the command names */
    char *awaited;         /* the command's program, if it is not there yet */
    bool opaque; /* the environment may change on the way to the program, as in a container */
};

#define AUTO_DEPENDENCIES __attribute__((cleanup(dependencies_free)))
void dependencies_free(struct dependencies *dependencies);

/* How runs are led to the copies. */
struct detour {
    const char *root;      /* of the mirror */
    json_object *appended; /* a search variable to the directories for its end */
    bool moves;            /* they start in the mirror too */
};

/* Remembers what it has read, so that many configurations cost little more than one. */
struct finder {
    struct file_table *files;
    json_object *pins; /* a file that is pinned still counts when it is gone */
    /* On the login node: `setup` has not run, and the system's files are not the job's. */
    bool before_job;
    const char *job_script;         /* its text, or NULL */
    const struct strings *observed; /* code that runs were seen to open, or NULL */
    json_object *memory;
};

void finder_forget(struct finder *finder);

/* For finding what all runs of a spec share: no file is named after this repetition. */
struct bindings bindings_of_any_run(json_object *spec);

/* With a detour it returns a spec that takes it, for the run in `bindings`; else NULL. */
json_object *dependencies_of_run(struct finder *finder, json_object *spec,
                                 const struct bindings *bindings, const struct launch *launch,
                                 const struct detour *detour, struct dependencies *found);
/* The sources that the spec's `build` names, and the tops of its git work trees. Without that key,
 * those of whatever else may compile. */
void dependencies_of_build(struct finder *finder, json_object *spec, char *const *environment,
                           struct dependencies *found);
