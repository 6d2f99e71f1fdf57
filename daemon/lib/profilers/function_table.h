/* function_table.h - a table of functions and their seconds, whose columns are found by name. */
#pragma once

#include "core/profile/recording.h"
#include "profilers/csv.h"

struct function_columns {
    int function, module, seconds;
};

/* Whether the row at hand is the header of such a table. */
bool function_columns_find(const struct csv *csv, struct function_columns *columns);
/* Whether the row at hand is one of its rows; if so it is added. */
bool function_row_add(const struct csv *csv, struct function_columns columns,
                      struct recording *recording);
