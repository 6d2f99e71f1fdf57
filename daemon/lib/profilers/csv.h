/* csv.h - rows of a report, whose delimiter is told from its header. Starts with only `stream`. */
#pragma once

#include "campaign/text.h"

#include <stdio.h>

struct csv {
    FILE *stream;
    char delimiter;
    size_t line; /* the number of the latest */
    struct strings row;
};

#define AUTO_CSV __attribute__((cleanup(csv_free)))

/* Skips to the first row that has a column of one of these names, which end with NULL. */
bool csv_find_header(struct csv *csv, const char *const *names);
/* Skips blank rows. */
bool csv_next(struct csv *csv);
/* The position in the row of the first of the names that it has, in any letter case; or -1. */
int csv_column(const struct csv *csv, const char *const *names);
/* NULL if the row has no such field. */
const char *csv_field(const struct csv *csv, int column);
/* Takes a decimal comma too. */
bool csv_number(const struct csv *csv, int column, double *value);
void csv_free(struct csv *csv);

#define NAMES(...) ((const char *const[]){__VA_ARGS__, NULL})
