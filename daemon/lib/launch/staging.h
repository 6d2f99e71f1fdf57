/* staging.h - a spec's `stage`, with its placeholders filled in. No I/O. */
#pragma once

#include "launch/spec.h"

struct staging {
    struct strings links, copies; /* absolute; each appears under its last component */
    struct strings sources;       /* both of those */
    /* The paths from here on are relative to the run's directory, and stay within it. */
    struct strings generated, texts; /* the templates' destinations, and their contents */
    struct strings keep;
    bool prunes; /* there is a `keep`, be it empty */
    char *start; /* "" for the directory itself */
};

#define AUTO_STAGING __attribute__((cleanup(staging_free)))

/* `staging` has to be freed either way. */
int staging_read(const struct spec *spec, const struct placeholders *placeholders,
                 struct staging *staging, struct error *err);
void staging_free(struct staging *staging);

/* The original of a path in the run's directory, if its first component is staged; else NULL. */
char *staging_origin(const struct staging *staging, const char *path);

/* `path`, as seen from `start`, without "." and "..". NULL if it leaves the run's directory. */
char *staging_path(const char *start, const char *path);
