#include "profilers/function_table.h"

#include "profilers/reports.h"
#include "profilers/symbols.h"

#define FUNCTION_NAMES NAMES("Function", "Function Name")

bool function_columns_find(const struct csv *csv, struct function_columns *columns)
{
    *columns = (struct function_columns){
        .function = csv_column(csv, FUNCTION_NAMES),
        .module = csv_column(csv, NAMES("Module")),
        .seconds =
            csv_column(csv, NAMES("CPU Time", "CPU Time:Self", "Time w.r.t Walltime (s)",
                                  "Exclusive Time w.r.t Walltime (s)", "Time (s)", "Time(s)"))};
    return columns->function >= 0 && columns->seconds >= 0;
}

bool function_row_add(const struct csv *csv, struct function_columns columns,
                      struct recording *recording)
{
    double seconds = 0;
    const char *symbol = csv_field(csv, columns.function);
    if (!symbol || !csv_number(csv, columns.seconds, &seconds) || seconds < 0)
        return false;
    AUTO_FREE char *name = *symbol ? symbol_demangle(symbol) : NULL;
    recording_add_function(recording, name, csv_field(csv, columns.module), seconds);
    return true;
}

int function_table_read(FILE *stream, struct tool_report *report, struct error *err)
{
    AUTO_CSV struct csv csv = {.stream = stream};
    struct function_columns columns;
    if (!csv_find_header(&csv, FUNCTION_NAMES))
        return error_set(err, ERROR_INVALID,
                         "it is no table of functions: no column is named Function");
    if (!function_columns_find(&csv, &columns))
        return error_set(err, ERROR_INVALID, "line %zu has no column of times, such as CPU Time",
                         csv.line);
    while (csv_next(&csv))
        if (!csv_field(&csv, columns.module > 0 ? columns.module : 0) ||
            !function_row_add(&csv, columns, report->recording))
            return error_set(err, ERROR_INVALID,
                             "line %zu is damaged: it lacks a function's time or module", csv.line);
    return 0;
}
