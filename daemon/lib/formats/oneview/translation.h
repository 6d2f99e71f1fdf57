/* translation.h - from ONE View's settings to a campaign's document.
 * Each run becomes a whole definition of its own, and what all share is then moved to the top.
 * The first fault is kept and the work goes on with harmless values, so no step returns one. */
#pragma once

#include "campaign/table.h"
#include "formats/common/input.h"

struct translation {
    const struct import *import;
    struct text_set noted; /* the topics that have had their warning */
    struct strings bookkeeping;
    size_t written; /* bytes of text, over all runs */
    bool failed;
    struct error *err;
};

struct oneview_run {
    struct translation *translation;
    json_object *settings;  /* under today's names, with what it inherits */
    json_object *variables; /* name to value, likewise */
    json_object *unset;     /* the names that it removes, as keys */
    json_object *tags;      /* what each <tag> becomes, with its braces escaped */
    json_object *script;    /* the job script's text, placed where the settings name it; or NULL */
    json_object *document;
};

/* ---- translation.c ---- */

void translation_refuse(struct translation *translation, json_object *node, const char *format, ...)
    PRINTF_LIKE(3);
/* A sweep repeats its mistakes, so only the first warning with this code and topic is shown. */
void translation_warn(struct translation *translation, json_object *node, const char *code,
                      const char *topic, const char *format, ...) PRINTF_LIKE(5);
/* Whether the next warning on this topic would be shown. */
bool translation_would_warn(const struct translation *translation, const char *code,
                            const char *topic);
/* Counts what a run adds to the campaign, and refuses at the limit. */
bool translation_admit(struct translation *translation, json_object *node, size_t bytes);

/* Getters lend. They refuse a value of another type, and take an empty one for absent. */
const char *setting_text(struct translation *translation, json_object *map, const char *key);
json_object *setting_list(struct translation *translation, json_object *map, const char *key);
json_object *setting_map(struct translation *translation, json_object *map, const char *key);
int setting_count(struct translation *translation, json_object *map, const char *key, int least,
                  int fallback);
bool setting_is_empty(json_object *node);

/* A text that is placed where `origin` is. */
json_object *placed_like(json_object *origin, const char *text);
/* Lends the map or list under `key`, which is added if it is not there. */
json_object *map_within(json_object *map, const char *key, json_object *origin);
json_object *list_within(json_object *map, const char *key, json_object *origin);

/* Text of the file as a campaign's text: paths mapped, braces escaped and known tags replaced.
 * The caller frees it. */
char *run_text(struct oneview_run *run, json_object *origin, const char *text, bool for_shell);
/* Makes a tag stand for a path, whose braces are escaped already. */
void run_tag_path(struct oneview_run *run, const char *tag, const char *path);

/* ---- runs.c ---- */

/* The base run and then its variants, from the settings of each column. */
struct oneview_run *runs_gather(struct translation *translation, json_object *columns,
                                size_t *count);
void runs_free(struct oneview_run *runs, size_t count);

/* ---- The steps that fill a run's document, in their order ---- */

/* Applies one table's variables over those that the run has inherited. */
void environment_gather(struct oneview_run *run, json_object *unset, json_object *variables,
                        json_object *shorthands);
void environment_translate(struct oneview_run *run);
void program_translate(struct oneview_run *run);
/* Reads the job script, and how it is submitted. */
void batch_begin(struct oneview_run *run);
/* Makes the count tags stand for the numbers in the settings. */
void counts_tag(struct oneview_run *run);
/* Sizes, launcher and command. Count tags stand for numbers before this step, and placeholders
 * after it. */
void launcher_translate(struct oneview_run *run);
/* The launcher's text, from the job script or from mpi_command, with the tags as they now stand.
 * The caller frees it. */
char *batch_launcher(struct oneview_run *run);
void batch_finish(struct oneview_run *run);
void profiler_translate(struct oneview_run *run);

/* ---- campaign.c ---- */

json_object *campaign_assemble(struct translation *translation, struct oneview_run *runs,
                               size_t count);
