/* directives.h - sbatch's options, as a job script's #SBATCH lines or a list gives them. */
#pragma once

#include "campaign/json.h"

struct directive {
    char *name;        /* without dashes; the full long form, if it is one that campaignd acts on */
    char *value;       /* NULL if it has none */
    size_t start, end; /* where a script has it */
};

struct directives {
    struct directive *items;
    size_t count;
    size_t header_length; /* of the comments that open a script; sbatch reads no further */
};

#define AUTO_DIRECTIVES __attribute__((cleanup(directives_free)))

/* Both accept NULL. An item of the list is "--time=5", "--time 5", or half of "-t", "5". */
struct directives directives_from_script(const char *script);
struct directives directives_from_words(json_object *list);
void directives_free(struct directives *directives);

/* Lend the last that has this long name, or its value; else NULL. */
const struct directive *directives_find(const struct directives *directives, const char *name);
const char *directives_value(const struct directives *directives, const char *name);

/* Fails on those under which a submission is not one job on this cluster, such as --array. */
int directives_refuse(const struct directives *directives, struct error *err);
