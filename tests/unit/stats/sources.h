/* sources.h - the kinds of noise that a gate must stand: every shape, and recorded series. */
#pragma once

#include "noise.h"

#include "campaign/memory.h"

#include <glob.h>
#include <stdio.h>
#include <string.h>

enum { MOST_SOURCES = 32, LONGEST_SERIES = 256 };

struct source {
    char name[64];
    struct noise noise;
    double series[LONGEST_SERIES]; /* drawn from at random, unless its length is 0 */
    size_t length;
    bool in_order; /* take neighbouring runs, which depend on each other */
};

static inline void read_series(struct source *source, const char *path)
{
    FILE *file = fopen(path, "r");
    char line[64];
    while (file && source->length < LONGEST_SERIES && fgets(line, sizeof line, file))
        source->series[source->length++] = strtod(line, NULL);
    if (file)
        fclose(file);
}

/* The recorded ones are in $CAMPAIGN_SAMPLES/series, if that is there. Returns the count. */
static inline size_t load_sources(struct source *sources, unsigned short seed)
{
    static const double cvs[] = {0.01, 0.05};
    size_t count = 0;
    for (enum shape shape = 0; shape < SHAPE_COUNT; shape++)
        for (size_t i = 0; i < COUNT_OF(cvs); i++, count++) {
            sources[count] = (struct source){.noise = noise_of(shape, cvs[i], seed + count)};
            snprintf(sources[count].name, sizeof sources->name, "%s, CV %g%%", shape_names[shape],
                     100 * cvs[i]);
        }
    const char *samples = getenv("CAMPAIGN_SAMPLES");
    AUTO_FREE char *pattern =
        xformat("%s/series/*.txt", samples ? samples : TESTS_DIR "/../../../shared/samples");
    glob_t found = {0};
    glob(pattern, 0, NULL, &found);
    for (size_t i = 0; i < found.gl_pathc && count < MOST_SOURCES; i++, count++) {
        sources[count] = (struct source){.noise = noise_of(NORMAL, 0, seed + count)};
        snprintf(sources[count].name, sizeof sources->name, "%s",
                 strrchr(found.gl_pathv[i], '/') + 1);
        read_series(&sources[count], found.gl_pathv[i]);
    }
    globfree(&found);
    return count;
}

static inline double draw_value(struct source *source, size_t *at, bool first)
{
    if (!source->length)
        return 1 + source->noise.cv * draw_deviation(&source->noise);
    *at = first || !source->in_order
              ? (size_t)(erand48(source->noise.state) * (double)source->length)
              : (*at + 1) % source->length;
    return source->series[*at];
}

static inline void draw_from(struct source *source, double *values, size_t n, double factor)
{
    size_t at = 0;
    for (size_t i = 0; i < n; i++)
        /* Student's tail reaches below 0, where no time lies. */
        do
            values[i] = factor * draw_value(source, &at, i == 0);
        while (values[i] <= 0);
}
