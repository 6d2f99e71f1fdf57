/* pass.c - criteria_read: one pass over each of a run's texts, for all metrics and `expect`. */
#include "reading/criteria.h"

#include "core/definition/metric.h"
#include "core/syntax/wildcard.h"
#include "reading/carried.h"
#include "reading/told_ranks.h"
#include "reading/unsure.h"

struct pursuit {
    struct measurement measurement;
    const struct excerpt *text; /* NULL if there is none */
    bool is_read;
};

struct lookout {
    const struct expectation *expectation;
    struct search search;
    const char *line; /* of the first match */
    bool counts_ranks, has_failed;
    struct error failure;
};

struct pass {
    struct arena arena;
    struct findings *findings;
    int launched;
    LIST_OF(pursuits, struct pursuit) pursuits;
    LIST_OF(lookouts, struct lookout) lookouts;
};

bool metric_names_file(const struct metric *metric, const char *name)
{
    return !name || string_equals(path_without_dot(metric->from), path_without_dot(name)) ||
           (metric->wildcard && wildcard_matches(metric->wildcard, name));
}

static const struct excerpt *find_text(struct measurement *measurement,
                                       const struct run_evidence *evidence)
{
    const struct metric *metric = measurement->metric;
    struct error *err = &measurement->failure;
    if (!metric_reads_file(metric))
        return string_equals(metric->from, "stderr") ? &evidence->errors : &evidence->output;
    const struct result_text *found = NULL;
    error_record(err, ERROR_NOT_FOUND, "the run wrote no %s", metric->from);
    FOR_EACH (file, evidence->files) {
        if (!metric_names_file(metric, file->name))
            continue;
        if (file->fault && file->fault->kind == ERROR_NOT_FOUND) {
            *err = *file->fault;
        } else if (string_equals(file->name, metric->from)) {
            found = file;
            break;
        } else if (!found) {
            found = file;
        } else if (!string_equals(path_without_dot(found->name), path_without_dot(file->name))) {
            error_record(err, ERROR_INVALID,
                         "%s matches two files that the run wrote, %s and %s; make `from` match "
                         "only one",
                         metric->from, found->name, file->name);
            return NULL;
        }
    }
    if (found && found->fault)
        *err = *found->fault;
    if (!found || found->fault || unsure_check(metric, found, err) < 0 ||
        carried_find(measurement, found, err) < 0)
        return NULL;
    return &found->part;
}

static bool is_waiting(const struct pass *pass, const struct lookout *lookout)
{
    if (lookout->counts_ranks && told_ranks_suffice(pass->findings, pass->launched))
        return false;
    return !lookout->line && !lookout->has_failed;
}

static void look_out(struct pass *pass, struct lookout *lookout, const struct scan *scan)
{
    if (!scan->position)
        lookout->search = (struct search){.pattern = lookout->expectation->pattern};
    if (lookout->counts_ranks) {
        lookout->has_failed = told_ranks_scan(lookout->expectation, scan, &lookout->search,
                                              pass->findings, &lookout->failure) < 0;
        return;
    }
    struct pattern_match match;
    int found = scan_match(scan, &lookout->search, &match, &lookout->failure);
    lookout->has_failed = found < 0;
    if (found > 0)
        lookout->line = arena_keep(&pass->arena, scan_quote(scan, match.text));
}

static bool wants_scan(const struct pursuit *pursuit, const struct excerpt *text)
{
    return pursuit->text == text && !pursuit->is_read && pursuit->measurement.metric->pattern &&
           !pursuit->measurement.has_failed;
}

static bool needs_more(const struct pass *pass, const struct excerpt *text,
                       struct lookouts lookouts)
{
    bool needed = false;
    FOR_EACH (pursuit, pass->pursuits)
        needed = needed || wants_scan(pursuit, text);
    FOR_EACH (lookout, lookouts)
        needed = needed || is_waiting(pass, lookout);
    return needed;
}

static void read_text(struct pass *pass, const struct excerpt *text, struct lookouts lookouts)
{
    AUTO_SCAN struct scan scan = {.text.excerpt = *text};
    struct error err;
    int outcome = 0;
    while (needs_more(pass, text, lookouts) && (outcome = scan_advance(&scan, &err)) > 0) {
        FOR_EACH (pursuit, pass->pursuits)
            if (wants_scan(pursuit, text))
                measurement_scan(&pursuit->measurement, &scan);
        FOR_EACH (lookout, lookouts)
            if (is_waiting(pass, lookout))
                look_out(pass, lookout, &scan);
    }
    FOR_EACH (lookout, lookouts) {
        if (outcome < 0 && is_waiting(pass, lookout)) {
            lookout->has_failed = true;
            lookout->failure = err;
        }
    }
    FOR_EACH (pursuit, pass->pursuits) {
        if (pursuit->text != text)
            continue;
        if (outcome < 0) {
            pursuit->measurement.has_failed = true;
            pursuit->measurement.failure = err;
        } else if (!pursuit->measurement.metric->pattern) {
            measurement_parse(&pursuit->measurement, *text);
        }
        pursuit->is_read = true;
    }
}

/* ---- What the pass has found ---- */

static void note_expectation(struct lookout *lookout, struct findings *findings)
{
    const char *source = lookout->expectation->source;
    bool forbidden = lookout->expectation->forbidden;
    struct error *err = &lookout->failure;
    if (lookout->counts_ranks && !lookout->has_failed)
        return;
    if (findings->wants_origins && lookout->line)
        *APPEND(findings->arena, &findings->origins) =
            (struct origin){source, arena_text(findings->arena, lookout->line), 1};
    if (lookout->has_failed)
        error_record_prefix(err, "expect '%.200s'", source);
    else if (lookout->line && forbidden)
        error_record(err, ERROR_INVALID, "the output has '%.200s', which must be absent: %s",
                     source, lookout->line);
    else if (!lookout->line && !forbidden)
        error_record(err, ERROR_NOT_FOUND, "the output lacks the expected '%.200s'", source);
    else
        return;
    *APPEND(findings->arena, &findings->misreadings) =
        (struct misreading){.kind = forbidden ? MISREAD_ABSENT : MISREAD_OUTPUT,
                            .source = source,
                            .text.fd = -1,
                            .cause = err->kind,
                            .message = arena_text(findings->arena, err->message)};
}

static bool has_news_of(const struct run_evidence *evidence, const struct metric *metric)
{
    FOR_EACH (file, evidence->files)
        if (metric_names_file(metric, file->name))
            return true;
    return false;
}

static bool is_wanted(const struct metric *metric, const struct run_evidence *evidence,
                      const struct findings *findings)
{
    if (!metric->from || (findings->streams_read && !metric_reads_file(metric)))
        return false;
    const struct misreading *earlier = findings_misreading_of(findings, metric);
    if (earlier)
        return earlier->cause == ERROR_NOT_FOUND && has_news_of(evidence, metric);
    const char *name = metric->definition->name;
    FOR_EACH (sample, findings->metrics)
        if (metric->is_family ? member_of(sample->name, name) != NULL
                              : string_equals(sample->name, name))
            return false;
    return true;
}

/* Whether further files may still change it. If so, its misreading is forgotten. */
static bool reopen_expectation(const struct expectation *expectation, struct findings *findings)
{
    FOR_EACH (misreading, findings->misreadings) {
        if (misreading->source != expectation->source)
            continue;
        if (misreading->cause != ERROR_NOT_FOUND)
            return false;
        findings_forget(findings, misreading);
        return true;
    }
    return expectation->forbidden;
}

static bool is_cumulative(const struct pass *pass, const struct excerpt *text)
{
    FOR_EACH (pursuit, pass->pursuits)
        if (pursuit->text == text && pursuit->measurement.cumulative)
            return true;
    return false;
}

static void read_cumulative_file(struct pass *pass, const struct result_text *file)
{
    FOR_EACH (lookout, pass->lookouts)
        if (!lookout->counts_ranks && is_waiting(pass, lookout))
            lookout->has_failed =
                carried_check(lookout->expectation->pattern, file, &lookout->failure) < 0;
    read_text(pass, &file->part, pass->lookouts);
}

/* Looks for `expect` in each file that a metric reads. Returns whether all are there. */
static bool read_files(struct pass *pass, const struct criteria *criteria,
                       const struct run_evidence *evidence)
{
    bool has_all = true;
    AUTO_TABLE struct text_set seen = {0};
    FOR_EACH (metric, criteria->metrics) {
        if (!metric_reads_file(metric) || !set_add(&seen, metric->from))
            continue;
        AUTO_MEASUREMENT struct measurement unused = {.metric = metric};
        const struct excerpt *text = find_text(&unused, evidence);
        if (text && !is_cumulative(pass, text))
            read_text(pass, text, pass->lookouts);
        has_all = has_all && text;
    }
    /* These come last, as a match in another file spares their doubts. */
    FOR_EACH (pursuit, pass->pursuits)
        if (pursuit->text && !pursuit->is_read && pursuit->measurement.cumulative)
            read_cumulative_file(pass, pursuit->measurement.cumulative);
    return has_all;
}

void criteria_read(const struct criteria *criteria, const struct run_evidence *evidence,
                   struct findings *findings)
{
    struct pass pass = {.findings = findings, .launched = evidence->launched};
    FOR_EACH (metric, criteria->metrics) {
        if (!is_wanted(metric, evidence, findings))
            continue;
        struct pursuit *pursuit = APPEND(&pass.arena, &pass.pursuits);
        pursuit->measurement.metric = metric;
        pursuit->measurement.quotes_lines = findings->wants_origins;
        pursuit->text = find_text(&pursuit->measurement, evidence);
        pursuit->measurement.has_failed = !pursuit->text;
    }
    bool in_files = criteria->spec->expect.in_files;
    FOR_EACH (expectation, criteria->expectations)
        if (!findings->streams_read || (in_files && reopen_expectation(expectation, findings)))
            APPEND(&pass.arena, &pass.lookouts)->expectation = expectation;
    FOR_EACH (pattern, criteria->rank_patterns)
        *APPEND(&pass.arena, &pass.lookouts) = (struct lookout){pattern, .counts_ranks = true};
    if (!findings->streams_read) {
        read_text(&pass, &evidence->output, pass.lookouts);
        read_text(&pass, &evidence->errors, pass.lookouts);
    }
    findings->streams_read = true;
    bool lacks_file = in_files && !read_files(&pass, criteria, evidence);
    FOR_EACH (pursuit, pass.pursuits)
        if (pursuit->text && !pursuit->is_read)
            read_text(&pass, pursuit->text, (struct lookouts){0});
    /* A file that is not there is the cause of what is not found in it, so it is told first. */
    FOR_EACH (lookout, pass.lookouts)
        if (!lacks_file || lookout->line)
            note_expectation(lookout, findings);
    FOR_EACH (pursuit, pass.pursuits) {
        findings_add(findings, &pursuit->measurement, pursuit->text, evidence->ranks);
        measurement_free(&pursuit->measurement);
    }
    FOR_EACH (lookout, pass.lookouts)
        if (lacks_file && !lookout->line)
            note_expectation(lookout, findings);
    arena_free(&pass.arena);
}
