#include "agent/output/criteria.h"
#include "core/syntax/bridge.h" /* BRIDGE */

#include "agent/output/scan.h"
#include "campaign/files.h"
#include "launch/spec.h"

#include <stdlib.h>
#include <string.h>

enum { LONGEST_QUOTE = 160 };

static int compile_expectations(json_object *list, bool forbidden, const struct bindings *bindings,
                                struct criteria *criteria, struct error *err)
{
    AUTO_STRINGS struct strings sources = {0};
    AUTO_ARENA struct arena arena = {0};
    struct texts texts = {0};
    for (size_t i = 0; i < list_length(list); i++)
        *APPEND(&arena, &texts) = list_text(list, i);
    struct placeholders typed = {named_texts_of(&arena, bindings->values), bindings->repetition,
                                 bindings->run_dir};
    if (spec_texts(texts, TEXT_PATTERN, &typed, &sources, err) < 0)
        return -1;
    for (size_t i = 0; i < sources.count; i++) {
        struct pattern *pattern = pattern_compile(sources.items[i], err);
        if (!pattern)
            return -1;
        criteria->expectations = xgrow(criteria->expectations, criteria->expectation_count,
                                       sizeof *criteria->expectations);
        criteria->expectations[criteria->expectation_count++] =
            (struct expectation){xstrdup(sources.items[i]), pattern, forbidden};
    }
    return 0;
}

int criteria_compile(json_object *spec, const struct bindings *bindings, struct criteria *criteria,
                     struct error *err)
{
    *criteria = (struct criteria){0};
    json_object *expect = field(spec, "expect");
    if (compile_expectations(field(expect, "absent"), true, bindings, criteria, err) < 0 ||
        compile_expectations(field(expect, "output"), false, bindings, criteria, err) < 0)
        return error_prefix(err, "expect");
    json_object *metrics = field(spec, "metrics");
    if (!is_map(metrics))
        return 0;
    size_t count = (size_t)json_object_object_length(metrics);
    criteria->metrics = xcalloc(count, sizeof *criteria->metrics);
    criteria->files = xcalloc(count, sizeof *criteria->files);
    json_object_object_foreach (metrics, name, definition) {
        if (field(definition, "pattern") &&
            metric_compile(name, definition, bindings, &criteria->metrics[criteria->metric_count++],
                           err) < 0)
            return -1;
    }
    return 0;
}

void criteria_free(struct criteria *criteria)
{
    for (size_t i = 0; i < criteria->metric_count; i++)
        metric_free(&criteria->metrics[i]);
    for (size_t i = 0; i < criteria->expectation_count; i++) {
        free(criteria->expectations[i].source);
        pattern_destroy(criteria->expectations[i].pattern);
    }
    free(criteria->metrics);
    free(criteria->files);
    free(criteria->expectations);
}

/* NULL for a metric that is read from a stream. */
static char *file_of(const struct metric *metric, const char *directory)
{
    bool is_stream = string_equals(metric->from, "stdout") || string_equals(metric->from, "stderr");
    return is_stream ? NULL : path_join(directory, metric->from);
}

void criteria_note_files(struct criteria *criteria, const char *directory)
{
    for (size_t i = 0; i < criteria->metric_count; i++) {
        AUTO_FREE char *path = file_of(&criteria->metrics[i], directory);
        if (path)
            criteria->files[i] = outfile_note(path);
    }
}

/* Returns 1 with the line of the first match, 0, or -1. */
static int find_line(struct pattern *pattern, struct excerpt output, struct text *line,
                     struct error *err)
{
    AUTO_SCAN struct scan scan = {.excerpt = output, .pattern = pattern};
    struct pattern_match match;
    int found = scan_next(&scan, &match, err);
    if (found <= 0)
        return found;
    const char *start = match.text;
    while (start > scan.window && start[-1] != '\n' && match.text - start < LONGEST_QUOTE / 2)
        start--;
    size_t length = 0;
    while (length < LONGEST_QUOTE && start + length < scan.window + scan.length &&
           start[length] != '\n')
        length++;
    text_append_utf8(line, start, length);
    return 1;
}

static int judge_expectation(const struct expectation *expectation, const struct evidence *evidence,
                             struct error *err)
{
    AUTO_TEXT struct text line = {0};
    int found = find_line(expectation->pattern, evidence->output, &line, err);
    if (found == 0)
        found = find_line(expectation->pattern, evidence->errors, &line, err);
    if (found < 0)
        return error_prefix(err, "expect '%.200s'", expectation->source);
    if (found && expectation->forbidden)
        return error_set(err, ERROR_INVALID, "the output has '%.200s', which must be absent: %s",
                         expectation->source, text_string(&line));
    if (!found && !expectation->forbidden)
        return error_set(err, ERROR_INVALID, "the output lacks the expected '%.200s'",
                         expectation->source);
    return 0;
}

static void warn_of_matches(const struct metric *metric, int64_t matches, int ranks,
                            json_object *warnings)
{
    bool takes_one = metric->take <= TAKE_FIRST;
    if (ranks > 1 && matches == ranks && takes_one && !metric->skip)
        warning_add(warnings, "one-rank-worlds",
                    "metric %s is printed once per rank; if one rank alone should print it, each "
                    "ran as a program of its own, under a launcher or --mpi plugin that does not "
                    "suit its MPI",
                    metric->name);
    if (matches > 1 && metric->take == TAKE_UNSAID)
        warning_add(warnings, "several-matches",
                    "metric %s matches several times in a run, and the last match was taken; say "
                    "which with `take`, or narrow the pattern",
                    metric->name);
}

static int judge_metric(const struct metric *metric, const struct outfile *before,
                        const struct evidence *evidence, const struct findings *findings,
                        struct error *err)
{
    AUTO_FREE char *path = file_of(metric, evidence->directory);
    struct excerpt part =
        string_equals(metric->from, "stderr") ? evidence->errors : evidence->output;
    if (path && outfile_open(path, before, &part, err) < 0)
        return -1;
    AUTO_CLOSE int opened = path ? part.fd : -1;
    (void)opened;
    struct reading sample;
    int64_t matches = 0;
    if (metric_measure(metric, part, &sample, &matches, err) < 0)
        return -1;
    put_number(findings->metrics, metric->name, sample.value);
    if (sample.tick > 0)
        put_number(findings->ticks, metric->name, sample.tick);
    warn_of_matches(metric, matches, evidence->ranks, findings->warnings);
    return 0;
}

int criteria_judge(const struct criteria *criteria, const struct evidence *evidence,
                   const struct findings *findings, struct error *err)
{
    for (size_t i = 0; i < criteria->expectation_count; i++)
        if (judge_expectation(&criteria->expectations[i], evidence, err) < 0)
            return -1;
    for (size_t i = 0; i < criteria->metric_count; i++) {
        const struct metric *metric = &criteria->metrics[i];
        if (judge_metric(metric, &criteria->files[i], evidence, findings, err) < 0 &&
            !(metric->optional && err->kind == ERROR_NOT_FOUND))
            return error_prefix(err, "metric %s", metric->name);
    }
    return 0;
}
