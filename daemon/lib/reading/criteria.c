#include "reading/criteria.h"

#include "core/definition/metric.h"
#include "core/syntax/wildcard.h"
#include "reading/computed.h"
#include "reading/unsure.h"

#include <math.h>

static int compile_expectations(struct texts patterns, bool forbidden,
                                const struct placeholders *placeholders, struct arena *arena,
                                struct criteria *criteria, struct error *err)
{
    FOR_EACH (text, patterns) {
        const char *source =
            arena_keep(arena, placeholder_expand(*text, TEXT_PATTERN, placeholders, err));
        struct pattern *pattern = source ? pattern_compile(source, err) : NULL;
        if (!pattern)
            return error_prefix(err, "expect");
        *APPEND(arena, &criteria->expectations) = (struct expectation){source, pattern, forbidden};
    }
    return 0;
}

int criteria_compile(const struct spec *spec, const struct placeholders *placeholders,
                     struct arena *arena, struct criteria *criteria, struct error *err)
{
    criteria->spec = spec;
    if (compile_expectations(spec->expect.absent, true, placeholders, arena, criteria, err) < 0 ||
        compile_expectations(spec->expect.output, false, placeholders, arena, criteria, err) < 0)
        return -1;
    FOR_EACH (definition, spec->metrics)
        if (metric_compile(definition, placeholders, arena, APPEND(arena, &criteria->metrics),
                           err) < 0)
            return -1;
    return 0;
}

void criteria_free(struct criteria *criteria)
{
    FOR_EACH (metric, criteria->metrics) {
        pattern_destroy(metric->pattern);
        pattern_destroy(metric->widened);
    }
    FOR_EACH (expectation, criteria->expectations)
        pattern_destroy(expectation->pattern);
    evaluator_free(&criteria->evaluator);
}

/* ---- One pass over each text ---- */

struct pursuit {
    struct measurement measurement;
    const struct excerpt *text; /* NULL if there is none */
    bool is_read;
};

struct lookout {
    const struct expectation *expectation;
    struct search search;
    const char *line; /* of the first match */
    bool has_failed;
    struct error failure;
};

struct pass {
    struct arena arena;
    LIST_OF(pursuits, struct pursuit) pursuits;
    LIST_OF(lookouts, struct lookout) lookouts;
};

bool metric_names_file(const struct metric *metric, const char *name)
{
    return !name || string_equals(path_without_dot(metric->from), path_without_dot(name)) ||
           (metric->wildcard && wildcard_matches(metric->wildcard, name));
}

static const struct excerpt *find_text(const struct metric *metric,
                                       const struct run_evidence *evidence, struct error *err)
{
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
    return found && !found->fault && unsure_check(metric, found, err) == 0 ? &found->part : NULL;
}

static bool is_waiting(const struct lookout *lookout)
{
    return !lookout->line && !lookout->has_failed;
}

static void look_out(struct pass *pass, struct lookout *lookout, const struct scan *scan)
{
    if (!scan->position)
        lookout->search = (struct search){.pattern = lookout->expectation->pattern};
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
        needed = needed || is_waiting(lookout);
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
            if (is_waiting(lookout))
                look_out(pass, lookout, &scan);
    }
    FOR_EACH (lookout, lookouts) {
        if (outcome < 0 && is_waiting(lookout)) {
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

static struct misreading *earlier_misreading(const struct findings *findings,
                                             const struct metric *metric)
{
    FOR_EACH (misreading, findings->misreadings)
        if (misreading->metric == metric->definition)
            return misreading;
    return NULL;
}

static void forget_misreading(struct findings *findings, struct misreading *earlier)
{
    struct misreading *end = findings->misreadings.items + --findings->misreadings.count;
    memmove(earlier, earlier + 1, (size_t)(end - earlier) * sizeof *earlier);
}

static void warn_of_matches(const struct metric_definition *metric, const char *name,
                            int64_t matches, int ranks, struct findings *findings)
{
    bool takes_one = metric->take <= TAKE_FIRST;
    if (ranks > 1 && matches == ranks && takes_one && !metric->skip && !metric->path)
        findings_warn(findings, "one-rank-worlds",
                      "metric %s is printed once per rank; if one rank alone should print it, each "
                      "ran as a program of its own, under a launcher or --mpi plugin that does not "
                      "suit its MPI",
                      name);
    if (matches > 1 && metric->take == TAKE_UNSAID)
        findings_warn(findings, "several-matches",
                      "metric %s matches several times in a run, and the last match was taken; say "
                      "which with `take`, or narrow the %s",
                      name, metric->path ? "path" : "pattern");
}

static int note_sample(const struct measurement *measurement, struct match_tally *tally,
                       const char *name, struct findings *findings, struct error *err)
{
    struct arena *arena = findings->arena;
    struct quantity sample;
    if (findings->wants_origins)
        *APPEND(arena, &findings->origins) =
            (struct origin){name, arena_text(arena, tally->line), tally->count};
    if (measurement_sample(measurement, tally, &sample, err) < 0)
        return error_prefix(err, "metric %s", name);
    *APPEND(arena, &findings->metrics) = (struct named_number){name, sample.value};
    if (sample.is_converted)
        *APPEND(arena, &findings->converted) = name;
    if (sample.tick > 0)
        *APPEND(arena, &findings->ticks) = (struct named_number){name, sample.tick};
    return 0;
}

static int explain_absence(const struct metric *metric, struct excerpt text, struct error *err)
{
    AUTO_FREE char *skipped = xformat(" after the first %d", metric->definition->skip);
    AUTO_FREE char *limit = xformat(" (a match may span %d KiB at most)", SCAN_SPAN / 1024);
    return error_set(err, ERROR_NOT_FOUND, "metric %s: '%.200s' has no match%s in %s%s%s",
                     metric->definition->name, metric->source,
                     metric->is_family ? " with a number" : "", metric->from,
                     metric->definition->skip ? skipped : "",
                     metric->pattern && text.length > SCAN_WINDOW ? limit : "");
}

/* The members that are numbers are kept, even if another is not. */
static int note_samples(struct pursuit *pursuit, int ranks, struct findings *findings,
                        struct error *err)
{
    struct measurement *measurement = &pursuit->measurement;
    const struct metric *metric = measurement->metric;
    const char *name = metric->definition->name;
    if (measurement->has_failed) {
        *err = measurement->failure;
        return pursuit->text && !metric->pattern
                   ? error_prefix(err, "metric %s: in %s", name, metric->from)
                   : error_prefix(err, "metric %s", name);
    }
    int64_t most = measurement->single.count;
    int outcome = most ? note_sample(measurement, &measurement->single, name, findings, err) : 0;
    FOR_EACH_VALUE (tally, measurement->members) {
        const char *member =
            arena_format(findings->arena, "%s.%s", metric->definition->name, KEY_OF(tally));
        if (tally->count &&
            note_sample(measurement, tally, member, findings, outcome < 0 ? IGNORED : err) < 0)
            outcome = -1;
        if (tally->count > most) {
            most = tally->count;
            name = member;
        }
    }
    if (!most)
        return explain_absence(metric, *pursuit->text, err);
    if (outcome == 0)
        warn_of_matches(metric->definition, name, most, ranks, findings);
    return outcome;
}

static void note_metric(struct pursuit *pursuit, int ranks, struct findings *findings)
{
    const struct metric *metric = pursuit->measurement.metric;
    struct misreading *earlier = earlier_misreading(findings, metric);
    struct error err;
    int outcome = note_samples(pursuit, ranks, findings, &err);
    if (earlier && outcome < 0 && !pursuit->text && err.kind == ERROR_NOT_FOUND)
        return;
    if (earlier)
        forget_misreading(findings, earlier);
    if (outcome == 0)
        return;
    *APPEND(findings->arena, &findings->misreadings) =
        (struct misreading){.kind = MISREAD_METRIC,
                            .metric = metric->definition,
                            .source = metric->source,
                            .from = metric->from,
                            .text = pursuit->text ? *pursuit->text : (struct excerpt){.fd = -1},
                            .cause = err.kind,
                            .message = arena_text(findings->arena, err.message)};
}

static void note_expectation(struct lookout *lookout, struct findings *findings)
{
    const char *source = lookout->expectation->source;
    bool forbidden = lookout->expectation->forbidden;
    struct error *err = &lookout->failure;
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

static bool is_wanted(const struct metric *metric, const struct findings *findings)
{
    if (!metric->from || (findings->streams_read && !metric_reads_file(metric)))
        return false;
    const struct misreading *earlier = earlier_misreading(findings, metric);
    if (earlier)
        return earlier->cause == ERROR_NOT_FOUND;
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
        forget_misreading(findings, misreading);
        return true;
    }
    return expectation->forbidden;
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
        const struct excerpt *text = find_text(metric, evidence, IGNORED);
        if (text)
            read_text(pass, text, pass->lookouts);
        has_all = has_all && text;
    }
    return has_all;
}

void criteria_read(const struct criteria *criteria, const struct run_evidence *evidence,
                   struct findings *findings)
{
    struct pass pass = {0};
    FOR_EACH (metric, criteria->metrics) {
        if (!is_wanted(metric, findings))
            continue;
        struct pursuit *pursuit = APPEND(&pass.arena, &pass.pursuits);
        pursuit->measurement.metric = metric;
        pursuit->measurement.quotes_lines = findings->wants_origins;
        pursuit->text = find_text(metric, evidence, &pursuit->measurement.failure);
        pursuit->measurement.has_failed = !pursuit->text;
    }
    bool in_files = criteria->spec->expect.in_files;
    FOR_EACH (expectation, criteria->expectations)
        if (!findings->streams_read || (in_files && reopen_expectation(expectation, findings)))
            APPEND(&pass.arena, &pass.lookouts)->expectation = expectation;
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
        note_metric(pursuit, evidence->ranks, findings);
        measurement_free(&pursuit->measurement);
    }
    FOR_EACH (lookout, pass.lookouts)
        if (lacks_file && !lookout->line)
            note_expectation(lookout, findings);
    arena_free(&pass.arena);
}

/* ---- The verdict ---- */

bool expect_accepts(const struct expect *expect, int exit_status)
{
    FOR_EACH (accepted, expect->status)
        if (*accepted == exit_status)
            return true;
    return !expect->status.count && exit_status == 0;
}

static int explain_lack_of_primary(const struct criteria *criteria, struct findings *findings,
                                   struct error *err)
{
    const char *primary = criteria->spec->primary;
    AUTO_STRINGS struct strings names = {0};
    FOR_EACH (sample, findings->metrics)
        strings_add(&names, sample->name);
    const char *nearest = strings_nearest(&names, primary);
    error_record(err, ERROR_INVALID,
                 "the run gave no value for %s, the primary metric; choose another as "
                 "`primary`%s%s",
                 primary, nearest ? ", such as " : "", nearest ? nearest : "");
    FOR_EACH (metric, criteria->metrics)
        if (metric->is_family && member_of(primary, metric->definition->name))
            *APPEND(findings->arena, &findings->misreadings) =
                (struct misreading){.kind = MISREAD_PRIMARY,
                                    .source = primary,
                                    .text.fd = -1,
                                    .cause = ERROR_NOT_FOUND,
                                    .message = arena_text(findings->arena, err->message)};
    return -1;
}

int criteria_judge(struct criteria *criteria, const struct run_evidence *evidence,
                   struct findings *findings, struct error *err)
{
    computed_add(&criteria->evaluator, criteria->spec, evidence->ranks, findings);
    if (!expect_accepts(&criteria->spec->expect, evidence->exit_status))
        return error_set(err, ERROR_INVALID, "the command failed with exit status %d",
                         evidence->exit_status);
    FOR_EACH (misreading, findings->misreadings)
        if (misreading_counts(misreading))
            return error_set(err, misreading->cause, "%s", misreading->message);
    return FIND(findings->metrics, criteria->spec->primary)
               ? 0
               : explain_lack_of_primary(criteria, findings, err);
}
