/* intake.h - the definition that a submission asks for. */
#pragma once

#include "campaign/json.h"
#include "model/plan.h"

struct intake {
    struct arena *arena;
    struct warning_list warnings;
    json_object *definition; /* normalised; the caller drops it, even after a failure */
    json_object *effective;  /* the same with its preset merged in, which is what gets planned */
    struct named_text_list files; /* the preset's text, to be stored with the revision */
    const char *written;          /* the definition before any override, as JSON */
    const char *experiment;
    struct texts tags;
    enum import_format format;
    const char *base; /* where its relative paths start; the submission's own text */
    const char *current_directory;
    struct named_text_list
        implied; /* the sizes that additions have made parameters, as they were */
};

/* Reads the submission's source in whatever format, applies its path maps, overrides, additions and
 * program, names the experiment, and reads its preset. */
int intake_read(const struct planner_question *question, struct arena *arena, struct intake *intake,
                struct error *err);

/* Two steps of that: the source as it is written, and --set. */
int intake_read_file(const struct planner_question *question, struct intake *intake,
                     struct error *err);
int intake_override(struct intake *intake, struct texts overrides, struct error *err);

/* Fails, with the remedy, if the source is of a kind that may name no program, and does not. */
int intake_check_program(const struct intake *intake, struct error *err);

/* ---- further.c ---- */

/* Gives the definition the question's `additions` and `further` values. */
int further_add(const struct planner_question *question, struct intake *intake, struct error *err);
