/* setup.h - run each distinct `setup` once, and keep what it leaves for the runs to inherit. */
#pragma once

#include "agent/job/job.h"

struct setup {
    struct setup *next;
    char *text; /* NULL for configurations that have none */
    char *directory;
    struct strings environment;
    struct strings changed; /* the names of the variables that it set */
    struct limits limits;
    double began, ended; /* Unix time; 0 without a text */
    enum ending_kind ending;
    char *failure; /* a sentence; NULL if it succeeded */
    char *output;  /* the end of it, if it failed */
};

/* Where a spec's `setup` and `build` start: its `directory`, unless that comes only with a run or
 * with the build. The caller frees it. */
char *setup_directory(json_object *spec, struct error *err);
/* Lends the outcome of a spec's `setup`, running it if its text or directory is new. NULL if it
 * cannot be tried. */
const struct setup *setup_obtain(struct job *job, json_object *spec, struct error *err);
/* Whether it failed only because the job is ending. */
bool setup_was_cut(const struct setup *setup);
void setup_destroy_all(struct setup *first);

/* `campaign-agent report PATH`, the last command of a setup: writes down what it inherited. */
int setup_report(const char *path);
