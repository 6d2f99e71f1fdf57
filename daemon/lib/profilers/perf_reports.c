/* perf_reports.c - what perf prints of samples, and of counts. */
#include "profilers/tool.h"

#include "campaign/text.h"
#include "campaign/units.h"
#include "core/profile/settings.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* ---- `perf script` ----
 * A line for each sample, and with call graphs a further one for each frame, innermost first:
 *     4711/4712   715.164128:    1001001 cpu-clock:u:
 *                 11c9 N::solve (/home/me/app)                                              */

#define BLANKS " \t\r\n"

struct perf_sample {
    double time, seconds;
    size_t thread, stack;
};

struct perf_script {
    struct recording *recording;
    struct counts lines; /* a frame's text to its number, so that each is demangled once */
    struct tally threads;
    struct perf_sample *samples;
    size_t count;

    bool open; /* the last sample may get further frames */
    size_t frames[DEEPEST_STACK];
    size_t depth;

    double first, last, lost;
    bool counts; /* the first process is `perf stat`, which is left out */
    long first_process;
};

/* "SYMBOL (MODULE)", where both may hold brackets and spaces. */
static size_t intern_frame(struct recording *recording, char *text)
{
    char *module = strstr(text, " (/");
    module = module ? module : strstr(text, " ([");
    if (module) {
        *module = '\0';
        module += 2;
        char *end = strstr(module, " (deleted))");
        end = end ? end : strrchr(module, ')');
        if (end)
            *end = '\0';
    }
    AUTO_FREE char *name =
        *text && !string_equals(text, "[unknown]") ? symbol_demangle(text) : NULL;
    return recording_frame(recording, name, module);
}

static void read_frame(struct perf_script *script, char *line)
{
    line += strspn(line, BLANKS);
    line += strspn(line, "0123456789abcdef");
    line += strspn(line, " ");
    /* Without frame pointers, the walk runs on through data. */
    if (!*line || !script->open || script->depth == DEEPEST_STACK ||
        (script->depth && string_equals(line, "[unknown] ([unknown])")))
        return;
    long long *frame = TABLE_GET(script->lines, line);
    if (!frame) {
        frame = TABLE_PUT(&script->lines, line);
        *frame = (long long)intern_frame(script->recording, line);
    }
    script->frames[script->depth++] = (size_t)*frame;
}

static void close_sample(struct perf_script *script)
{
    if (!script->open)
        return;
    if (!script->depth)
        script->frames[script->depth++] = recording_frame(script->recording, NULL, NULL);
    script->samples[script->count - 1].stack =
        stacks_add(&script->recording->stacks, script->frames, script->depth, 0);
    script->open = false;
    script->depth = 0;
}

static void open_sample(struct perf_script *script, long thread, double time, double seconds)
{
    struct label name = format_number((double)thread);
    script->samples = xgrow(script->samples, script->count, sizeof *script->samples);
    script->samples[script->count++] =
        (struct perf_sample){.time = time,
                             .seconds = seconds,
                             .thread = tally_add(&script->threads, name.text, seconds)};
    script->open = true;
}

static bool read_event(struct perf_script *script, char *line)
{
    char *at = NULL;
    long process = strtol(line, &at, 10);
    if (at == line || *at != '/')
        return false;
    long thread = strtol(at + 1, &at, 10);
    double time = strtod(at, &at);
    if (*at != ':' || !isfinite(time))
        return false;
    at += 1 + strspn(at + 1, " ");
    /* What perf makes up to describe the state at the start has no time. */
    if (time > 0 && !(script->first > 0)) {
        script->first = time;
        script->first_process = process;
    }
    script->last = fmax(script->last, time);
    if (string_starts(at, "PERF_RECORD_")) {
        const char *lost = string_starts(at, "PERF_RECORD_LOST") ? strrchr(at, ' ') : NULL;
        script->lost += lost ? (double)strtol(lost, NULL, 10) : 0;
        return true;
    }
    long nanoseconds = strtol(at, &at, 10);
    at += strspn(at, " ");
    if (nanoseconds <= 0 || !string_starts(at, "cpu-clock"))
        return false;
    if (string_starts(at, "cpu-clock:u"))
        script->recording->user_only = true;
    if (!script->counts || process != script->first_process)
        open_sample(script, thread, time, (double)nanoseconds / 1e9);
    read_frame(script, at + strcspn(at, " "));
    return true;
}

static void select_samples(const struct perf_script *script,
                           const struct profile_settings *settings)
{
    double length = script->last - script->first;
    double start = profile_span(settings->start, length);
    double stop = profile_span(settings->stop, length);
    double least = profile_span(settings->thread_threshold, length);
    struct recording *recording = script->recording;
    recording->samples = 0;
    for (size_t i = 0; i < script->count; i++) {
        const struct perf_sample *sample = &script->samples[i];
        double time = sample->time - script->first;
        if (time < start || time > stop || script->threads.sums.items[sample->thread].value < least)
            continue;
        recording->stacks.sums.items[sample->stack].value += sample->seconds;
        recording->samples++;
    }
    recording->lost = script->lost;
    recording->elapsed = fmax(fmin(stop, length) - fmax(start, 0), 0);
}

int perf_script_read(FILE *stream, struct tool_report *report, struct error *err)
{
    const struct profile_settings *settings = report->settings;
    struct perf_script script = {.recording = report->recording,
                                 .counts = settings->events.count > 0};
    AUTO_FREE char *line = NULL;
    size_t capacity = 0;
    int outcome = 0;
    for (size_t number = 1; outcome == 0 && getline(&line, &capacity, stream) > 0; number++) {
        line[strcspn(line, "\r\n")] = '\0';
        if (line[0] == '\t') {
            read_frame(&script, line);
            continue;
        }
        close_sample(&script);
        if (line[strspn(line, BLANKS)] && line[0] != '#' && !read_event(&script, line))
            outcome = error_set(err, ERROR_INVALID,
                                "line %zu of `perf script` is no sample: %.100s", number, line);
    }
    close_sample(&script);
    select_samples(&script, settings);
    table_free(&script.lines);
    tally_free(&script.threads);
    free(script.samples);
    return outcome;
}

/* ---- `perf stat -x ';'`, as in "1.17;msec;task-clock:u;..." ---- */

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
