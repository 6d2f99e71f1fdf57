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
static void count(json_object *counters, json_object *printed_for, const char *event,
                  const char *printed, double value)
{
    AUTO_FREE char *pair = xformat("%s;%s", event, printed);
    if (!names_event(printed, event) || field_bool(printed_for, pair) ||
        field_bool(printed_for, event))
        return;
    put_bool(printed_for, string_equals(event, printed) ? event : pair, true);
    double others = string_equals(event, printed) ? 0 : fmax(field_number(counters, event), 0);
    put_number(counters, event, others + value);
}

int perf_stat_read(FILE *stream, void *report, struct error *err)
{
    const struct report *into = report;
    json_object *events = field(into->settings, "events");
    json_object *counters = put(into->recording->facts, "counters", json_object_new_object());
    AUTO_JSON json_object *printed_for = json_object_new_object();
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
        for (size_t i = 0; i < list_length(events); i++)
            count(counters, printed_for, list_text(events, i), name, value);
    }
    return 0;
}
