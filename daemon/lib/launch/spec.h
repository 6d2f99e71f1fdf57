/* spec.h - read the texts and paths of a spec (docs/job-files.md) with their placeholders filled
 * in. Each call fails only on an unknown placeholder. */
#pragma once

#include "campaign/files.h"
#include "core/definition/placeholder.h"

/* The last two are NULL where no run is at hand. */
struct placeholders spec_placeholders(const struct spec *spec, const char *repetition,
                                      const char *run_dir);

/* NULL for no text, or a wrong one. The caller frees it. */
char *spec_text(const char *text, enum text_kind kind, const struct placeholders *placeholders);
int spec_texts(struct texts list, enum text_kind kind, const struct placeholders *placeholders,
               struct strings *texts, struct error *err);

/* The absolute form of one of the spec's paths, with no trailing slash. NULL stands for ".".
 * The caller frees the result. */
char *spec_path(const struct spec *spec, const char *path, const struct placeholders *placeholders,
                struct error *err);
/* The same for the directory in which `setup` and `build` start. */
char *spec_home(const struct spec *spec, struct error *err);

/* Sets the variables of `environment`. Without a run in `placeholders`, those that need one are
 * left out. */
int spec_variables(const struct spec *spec, const struct placeholders *placeholders,
                   struct strings *variables, struct error *err);

/* Lends the directory that its `build` fills, or NULL without one. */
const char *spec_build_directory(const struct spec *spec);

/* ---- Its `stage` ---- */

struct staging {
    struct texts links, copies; /* absolute; each appears under its last component */
    struct texts sources;       /* both of those */
    /* The paths from here on are relative to the run's directory, and stay within it. */
    struct named_text_list templates; /* their destinations, with their contents */
    struct texts keep;
    bool prunes;       /* there is a `keep`, be it empty */
    const char *start; /* "" for the directory itself */
};

int staging_read(struct arena *arena, const struct spec *spec,
                 const struct placeholders *placeholders, struct staging *staging,
                 struct error *err);

/* The original of a path in the run's directory, if it starts in one of `sources`; else NULL. */
char *staging_origin(struct texts sources, const char *path);

/* `path`, as seen from `start`, without "." and "..". NULL if it leaves the run's directory. */
char *staging_path(const char *start, const char *path);
