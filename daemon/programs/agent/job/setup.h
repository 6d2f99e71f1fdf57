/* setup.h - run each distinct `setup` once, and keep what it leaves for the runs to inherit.
 * Any failing command of the text itself ends a setup or a hook, as under `set -e`. Commands within
 * functions and sourced files do not: `module` and vendors' scripts are full of harmless failures.
 * Line numbers in bash's messages are those of the text. */
#pragma once

#include "agent/job/job.h"
#include "core/definition/placeholder.h"
#include "launch/functions.h"

/* It lies in the job's arena. */
struct setup {
    struct setup *next;
    const char *text; /* NULL for configurations that have none */
    const char *directory;
    char *const *environment;
    char *const *changed;     /* the names of the variables that it set, or NULL */
    struct shell_names names; /* its functions, and the variables that it did not export */
    struct limits limits;
    double began, ended; /* Unix time; 0 without a text */
    enum ending_kind ending;
    const char *failure; /* a sentence; NULL if it succeeded */
    const char *output;  /* the end of it, if it failed */
};

/* Lends the outcome of a spec's `setup`, running it if its text or directory is new. NULL if it
 * cannot be tried. */
const struct setup *setup_obtain(struct job *job, const struct spec *spec, struct error *err);
/* Lends the spec of a prepared lease, with the functions of its `setup`. */
const struct spec *setup_spec(struct job *job, const struct lease *lease, struct arena *arena,
                              struct error *err);
/* Whether it failed only because the job is ending. */
bool setup_was_cut(const struct setup *setup);

/* `campaign-agent report PATH`, the last command of a setup: writes down what it inherited. */
int setup_report(const char *path);

/* The script for bash of a hook or a `build`, with its placeholders filled in. The caller frees it.
 */
char *hook_script(const char *text, const struct placeholders *placeholders, struct error *err);
