/* perf_stat.c - counts as `perf stat -x ';'` writes them: "1.17;msec;task-clock:u;...". */
#include "profilers/reports.h"

#include "campaign/text.h"
#include "campaign/units.h"

#include <math.h>
#include <string.h>
#include <strings.h>

/* perf adds "u" where the kernel is barred, and on hybrid CPUs prints "cpu_core/EVENT/" and so on.
 */
static bool names_event(const char *printed, const char *event)
{
    static const char *const endings[] = {"", "u", ":u", "/", "/u", ":u/", "u/"};
    size_t length = strlen(event);
    if (strncasecmp(printed, event, length) != 0 && strchr(printed, '/'))
        printed = strchr(printed, '/') + 1;
    return strncasecmp(printed, event, length) == 0 &&
           string_index(printed + length, endings, COUNT_OF(endings)) >= 0;
}

/* If both `cycles` and `cycles:u` are asked for, the second may be printed twice. */
static void count(struct tally *counters, struct text_set *counted, const char *event,
                  const char *printed, double value)
{
    AUTO_FREE char *pair = xformat("%s;%s", event, printed);
    bool exact = string_equals(event, printed);
    if (!names_event(printed, event) || TABLE_GET(*counted, event) ||
        !set_add(counted, exact ? event : pair))
        return;
    double *sum = tally_sum(counters, event);
    *sum = (exact ? 0 : fmax(*sum, 0)) + value;
}

int perf_stat_read(FILE *stream, struct tool_report *report, struct error *err)
{
    AUTO_TABLE struct text_set counted = {0};
    AUTO_FREE char *line = NULL;
    size_t capacity = 0;
    for (size_t number = 1; getline(&line, &capacity, stream) > 0; number++) {
        line[strcspn(line, "\r\n")] = '\0';
        char *rest = line;
        char *figure = strsep(&rest, ";");
        /* A comment, a further metric of the event above, or "<not supported>". */
        if (!*figure || *figure == '#' || *figure == '<')
            continue;
        const char *unit = strsep(&rest, ";");
        const char *printed = strsep(&rest, ";");
        /* The program's locale is perf's too. */
        if (strchr(figure, ','))
            *strchr(figure, ',') = '.';
        double value = 0;
        if (!printed || !parse_real(figure, &value))
            return error_set(err, ERROR_INVALID, "line %zu is no count: %.100s", number, figure);
        /* Old releases give clocks no unit, and call them "task-clock (msec)". */
        bool is_clock = string_starts(printed, "task-clock") || string_starts(printed, "cpu-clock");
        AUTO_FREE char *name = xstrndup(printed, strcspn(printed, " "));
        value /= !is_clock ? 1 : string_equals(unit, "ns") ? 1e9 : 1e3;
        FOR_EACH (event, report->settings->events)
            count(&report->recording->counters, &counted, *event, name, value);
    }
    return 0;
}
