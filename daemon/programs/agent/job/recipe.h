/* recipe.h - all that one run of a configuration needs, with its placeholders filled in. */
#pragma once

#include "agent/job/job.h"
#include "launch/launch.h"
#include "reading/criteria.h"

struct recipe {
    struct arena arena;
    const struct spec *spec;
    int users;
    struct launch launch;
    struct criteria criteria;
    char *before_each, *after_each; /* scripts for bash, or NULL */
    bool needs_directory;           /* one for each run */
    bool varies;                    /* from run to run */
};

/* Where the runs of a prepared lease happen. */
struct launch_site recipe_site(struct job *job, const struct lease *lease);

/* The recipe for one run of a prepared lease, to be handed back to recipe_release. */
struct recipe *recipe_obtain(struct job *job, struct lease *lease, int repetition,
                             const char *run_directory, struct error *err);
void recipe_release(struct lease *lease, struct recipe *recipe);
/* Has the next one made anew. A run that is using the kept one still has to release it. */
void recipe_drop(struct job *job, struct lease *lease);
