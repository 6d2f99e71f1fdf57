/* translation.h - from ONE View's settings to a campaign's document.
 * Each run becomes a whole definition of its own, and what all share is then moved to the top.
 * The first fault is kept and the work goes on with harmless values, so no step returns one. */
#pragma once

#include "campaign/table.h"
#include "formats/common/input.h"

struct translation {
    const struct import *import;
    struct arena *arena;
    json_object *documents; /* a list that owns those of the runs */
    struct arena scratch;   /* for texts; freed after each run */
    struct text_set noted;  /* the topics that have had their warning */
    struct texts bookkeeping;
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
LIST_OF(oneview_runs, struct oneview_run);

/* ---- translation.c ---- */

void run_refuse(const struct oneview_run *run, json_object *node, const char *format, ...)
    PRINTF_LIKE(3);
/* A sweep repeats its mistakes, so only the first warning with this code and topic is shown. */
void run_warn(const struct oneview_run *run, json_object *node, const char *code, const char *topic,
              const char *format, ...) PRINTF_LIKE(5);
/* Whether the next warning on this topic would be shown. */
bool run_would_warn(const struct oneview_run *run, const char *code, const char *topic);
/* Counts what a run adds to the campaign, and refuses at the limit. */
bool run_admit(const struct oneview_run *run, json_object *node, size_t bytes);

#define setting(run, key) field((run)->settings, key)
/* The setting, or else what a missing one is blamed on. */
json_object *origin_of(const struct oneview_run *run, const char *key);
void setting_refuse(const struct oneview_run *run, const char *key, const char *remedy);

/* Getters lend. They refuse a value of another type, and take an empty one for absent. */
json_object *member_as(const struct oneview_run *run, json_object *map, const char *key,
                       json_type type);
#define member_text(run, map, key) document_text(member_as(run, map, key, json_type_string))
#define setting_text(run, key) member_text(run, (run)->settings, key)
int setting_count(const struct oneview_run *run, const char *key, int least, int fallback);
bool setting_is_empty(json_object *node);

/* As document_set and document_add, with the place of `origin`. */
#define set_like(map, path, origin, text) document_set(map, path, document_place(origin), text)
#define run_set(run, path, origin, text) set_like((run)->document, path, origin, text)
#define run_add(run, path, origin, text)                                                           \
    document_add((run)->document, path, document_place(origin), text)
#define map_within(map, key, origin) document_within(map, key, document_place(origin))

/* Removes a key from one of the document's maps, and that map if it is then empty. */
void run_remove(struct oneview_run *run, const char *map, const char *key);

/* All texts that are made here last until the run is translated. */
#define run_keep(run, text) ((char *)arena_keep(&(run)->translation->scratch, text))
#define run_format(run, ...) run_keep(run, xformat(__VA_ARGS__))
/* Text of the file as a campaign's text: paths mapped, braces escaped and known tags replaced. */
char *run_text(struct oneview_run *run, json_object *origin, const char *text, bool for_shell);
/* Makes a tag stand for a path, whose braces are escaped already. */
void run_tag_path(struct oneview_run *run, const char *tag, const char *path);

/* ---- runs.c ---- */

/* The base run and then its variants, from the settings of one column or more. */
struct oneview_runs runs_gather(struct translation *translation, json_object *columns);

/* ---- The steps that fill a run's document, in their order ---- */

void program_translate(struct oneview_run *run);
void environment_translate(struct oneview_run *run);
/* Reads the job script, and how it is submitted. */
void batch_begin(struct oneview_run *run);
/* Makes the count tags stand for the numbers in the settings. */
void counts_tag(struct oneview_run *run);
/* Sizes, launcher and command. Count tags stand for numbers before this step, and placeholders
 * after it. */
void launcher_translate(struct oneview_run *run);
/* The launcher's text, from the job script or from mpi_command, with the tags as they now stand. */
const char *batch_launcher(struct oneview_run *run);
void batch_finish(struct oneview_run *run);
void profiler_translate(struct oneview_run *run);

/* ---- campaign.c ---- */

json_object *campaign_assemble(struct oneview_runs all);
