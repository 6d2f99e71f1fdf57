/* intake.h - the definition that a submission asks for. */
#pragma once

#include "formats/import.h"

struct intake {
    json_object *definition; /* normalised */
    enum import_format format;
    const char *base; /* where its relative paths start; the submission's own text */
    const char *current_directory;
};

#define AUTO_INTAKE __attribute__((cleanup(intake_free)))
void intake_free(struct intake *intake);

/* Reads the submission's source in whatever format, applies its path maps, overrides and
 * program, and names the experiment. */
int intake_read(json_object *submission, json_object *warnings, struct intake *intake,
                struct error *err);

/* Fails, with the remedy, if the source is of a kind that may name no program, and does not. */
int intake_check_program(const struct intake *intake, struct error *err);
