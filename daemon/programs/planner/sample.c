#include "planner/sample.h"

#include "campaign/files.h"
#include "core/decisions/sought.h"
#include "core/definition/metric.h"
#include "reading/computed.h"
#include "reading/kept.h"
#include "reading/nearest.h"

#include <fcntl.h>
#include <math.h>
#include <sys/mman.h>

/* Each try is a pass over the sample. Where patterns have placeholders, there is one for each
 * configuration until it suits one. */
enum { MOST_TRIES = 256, LARGEST_SAMPLE_MIB = 256 };
#define MOST_BYTES_TRIED (INT64_C(1) << 30)
/* Stands in for what only a run can measure. */
#define BUILT_IN_VALUE 1.2345

struct trial {
    struct arena *arena;
    const struct settings *settings;
    struct run_evidence evidence;
    struct criteria criteria;
    struct findings findings;
    struct named_number_list read; /* the values that are no expression's */
};

/* ---- One configuration ---- */

static struct findings with_built_ins(const struct trial *trial, const char *except)
{
    struct findings findings = {.arena = trial->arena};
    FOR_EACH (value, trial->read)
        *APPEND(trial->arena, &findings.metrics) = *value;
    FOR_EACH (metric, built_in_metrics)
        if (!string_equals(metric->name, except))
            findings_set(&findings, metric->name, BUILT_IN_VALUE);
    return findings;
}

/* From each expression whose outcome rests on a built-in metric to the first such. */
static struct named_text_list needs_of(struct trial *trial)
{
    struct named_text_list needs = {0};
    const struct spec *spec = trial->criteria.spec;
    FOR_EACH (built_in, built_in_metrics) {
        struct findings without = with_built_ins(trial, built_in->name);
        computed_add(&trial->criteria.evaluator, spec, 0, &without);
        FOR_EACH (metric, spec->metrics) {
            double value = number_named(trial->findings.metrics, metric->name);
            double other = number_named(without.metrics, metric->name);
            if (value != other && !(isnan(value) && isnan(other)) && !FIND(needs, metric->name))
                set_text(trial->arena, &needs, metric->name, built_in->name);
        }
    }
    return needs;
}

/* A pattern of `expect` may read like a metric's name. */
static const struct origin *origin_of(const struct trial *trial, const char *name)
{
    FOR_EACH (origin, trial->findings.origins) {
        bool is_expected = false;
        FOR_EACH (expectation, trial->criteria.expectations)
            is_expected |= origin->name == expectation->source;
        if (!is_expected && string_equals(origin->name, name))
            return origin;
    }
    return NULL;
}

static struct sampled_metric entry_for(const struct trial *trial, const char *name,
                                       const char *unit)
{
    const struct origin *origin = origin_of(trial, name);
    return (struct sampled_metric){name, number_named(trial->findings.metrics, name), unit,
                                   .matches = origin ? origin->matches : 0,
                                   .line = origin ? origin->line : NULL};
}

static void add_metric(struct trial *trial, const struct metric_definition *metric,
                       const char *need, struct sampled_metric_list *entries)
{
    struct arena *arena = trial->arena;
    const struct metric_traits *traits = FIND(trial->settings->metrics, metric->name);
    const char *unit = traits ? traits->unit : metric->unit;
    const char *shown = text_named(trial->findings.units, metric->name);
    if (!unit && shown && *shown)
        unit = shown;
    if (need) {
        *APPEND(arena, entries) = (struct sampled_metric){
            metric->name, NAN, unit,
            .error = arena_format(arena, "metric %s: it needs %s, which only a run measures",
                                  metric->name, need)};
        return;
    }
    FOR_EACH (value, trial->findings.metrics)
        if (string_equals(value->name, metric->name) ||
            (traits && traits->is_family && member_of(value->name, metric->name)))
            *APPEND(arena, entries) = entry_for(trial, value->name, unit);
    FOR_EACH (misreading, trial->findings.misreadings) {
        if (misreading->metric != metric)
            continue;
        struct sampled_metric *entry = APPEND(arena, entries);
        *entry = entry_for(trial, metric->name, unit);
        entry->error = misreading->message;
        entry->fails = misreading_counts(misreading);
        if (!entry->line)
            entry->nearest = nearest_lines(misreading, &trial->evidence, arena).lines;
    }
}

static struct sampled_expectation expectation_entry(const struct trial *trial,
                                                    const struct expectation *expectation)
{
    struct sampled_expectation entry = {expectation->source, .absent = expectation->forbidden};
    FOR_EACH (origin, trial->findings.origins)
        if (origin->name == expectation->source)
            entry.line = origin->line;
    FOR_EACH (misreading, trial->findings.misreadings) {
        if (misreading->source != expectation->source)
            continue;
        entry.error = misreading->message;
        entry.fails = true;
        entry.nearest = nearest_lines(misreading, &trial->evidence, trial->arena).lines;
    }
    return entry;
}

static struct sample_reading describe(struct trial *trial)
{
    const struct spec *spec = trial->criteria.spec;
    struct sample_reading reading = {spec->name, .warnings = trial->findings.warnings};
    struct named_text_list needs = needs_of(trial);
    FOR_EACH (metric, spec->metrics)
        add_metric(trial, metric, text_named(needs, metric->name), &reading.metrics);
    FOR_EACH (misreading, trial->findings.misreadings)
        if (misreading->kind == MISREAD_PRIMARY)
            *APPEND(trial->arena, &reading.metrics) = (struct sampled_metric){
                spec->primary, NAN, .error = misreading->message, .fails = true};
    FOR_EACH (expectation, trial->criteria.expectations)
        *APPEND(trial->arena, &reading.expect) = expectation_entry(trial, expectation);
    FOR_EACH (pattern, trial->criteria.rank_patterns) {
        struct sampled_expectation entry = expectation_entry(trial, pattern);
        entry.ranks = true;
        entry.nearest = (struct texts){0};
        if (pattern->source == trial->findings.told.source)
            entry.line = trial->findings.told.line;
        if (entry.line || entry.fails)
            *APPEND(trial->arena, &reading.expect) = entry;
    }
    FOR_EACH (entry, reading.metrics)
        reading.fails |= entry->fails;
    FOR_EACH (entry, reading.expect)
        reading.fails |= entry->fails;
    return reading;
}

static void carry_out(struct trial *trial)
{
    struct integers accepted = trial->criteria.spec->expect.status;
    trial->evidence.exit_status = accepted.count ? (int)accepted.items[0] : 0;
    trial->evidence.launched = kept_launched(trial->criteria.spec, &(struct run_details){0});
    trial->findings = (struct findings){trial->arena, .wants_origins = true};
    criteria_read(&trial->criteria, &trial->evidence, &trial->findings);
    trial->read = trial->findings.metrics;
    trial->findings.metrics = with_built_ins(trial, NULL).metrics;
    criteria_judge(&trial->criteria, &trial->evidence, &trial->findings, IGNORED);
}

/* ---- The choice of configurations ---- */

/* The configurations whose patterns are written alike. */
struct group {
    struct trial *best;
};
TABLE_OF(groups, struct group);

static char *written_form(const struct spec *spec)
{
    AUTO_ARENA struct arena arena = {0};
    struct text form = {0};
    struct sought_list all = sought_by(spec, &arena);
    FOR_EACH (sought, all)
        text_append(&form, sought->id);
    FOR_EACH (pattern, spec->expect.absent)
        text_printf(&form, "\n%s", *pattern);
    struct rank_check check = expect_rank_check(&spec->expect);
    FOR_EACH (pattern, check.count)
        text_printf(&form, "\n%s", *pattern);
    return text_take(&form);
}

static struct placeholders placeholders_of(const struct spec *spec)
{
    return (struct placeholders){spec->values, "1", "RUN_DIR"};
}

static void append_filled(struct text *form, const char *pattern, const struct spec *spec)
{
    struct placeholders placeholders = placeholders_of(spec);
    AUTO_FREE char *filled = placeholder_expand(pattern, TEXT_PATTERN, &placeholders, IGNORED);
    text_printf(form, "\n%s", filled ? filled : pattern);
}

static char *filled_form(const char *written, const struct spec *spec)
{
    struct text form = {0};
    text_append(&form, written);
    FOR_EACH (metric, spec->metrics)
        if (!metric->expression)
            append_filled(&form, metric->pattern ? metric->pattern : metric->path, spec);
    FOR_EACH (pattern, spec->expect.output)
        append_filled(&form, *pattern, spec);
    if (spec->expect.ranks)
        text_printf(&form, "\n%d", spec->ranks);
    return text_take(&form);
}

static int try_all(const struct plan *plan, struct run_evidence evidence, struct groups *groups,
                   struct error *err)
{
    AUTO_TABLE struct text_set tried = {0};
    FOR_EACH (configuration, plan->configurations) {
        const struct spec *spec = &configuration->spec;
        AUTO_FREE char *written = written_form(spec);
        struct group *group = TABLE_PUT(groups, written);
        int64_t tries = (int64_t)TABLE_COUNT(tried);
        if (group->best && (!group->best->findings.misreadings.count || tries >= MOST_TRIES ||
                            tries * evidence.output.length >= MOST_BYTES_TRIED))
            continue;
        AUTO_FREE char *filled = filled_form(written, spec);
        if (!set_add(&tried, filled))
            continue;
        struct trial *trial = arena_new(plan->arena, struct trial);
        *trial = (struct trial){plan->arena, &plan->settings, .evidence = evidence};
        struct placeholders placeholders = placeholders_of(spec);
        int outcome = criteria_compile(spec, &placeholders, plan->arena, &trial->criteria, err);
        if (outcome == 0)
            carry_out(trial);
        struct trial *worse = trial;
        if (!group->best ||
            trial->findings.misreadings.count < group->best->findings.misreadings.count) {
            worse = group->best;
            group->best = trial;
        }
        if (worse)
            criteria_free(&worse->criteria);
        if (outcome < 0)
            return -1;
    }
    return 0;
}

/* Returns its descriptor. */
static int open_sample(const struct submission *submission, int64_t *size, struct error *err)
{
    const char *path = submission->sample_file;
    int fd =
        path ? open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC) : memfd_create("sample", MFD_CLOEXEC);
    struct stat status;
    if (fd < 0 ||
        (!path && write_all(fd, submission->sample.data, submission->sample.length) < 0) ||
        fstat(fd, &status) < 0) {
        error_record_errno(err, "cannot read the sample %s", path ? path : "that was sent");
        err->kind = ERROR_INVALID;
    } else if (!S_ISREG(status.st_mode)) {
        error_record(err, ERROR_INVALID, "the sample %s is no plain file", path);
    } else if (status.st_size > (int64_t)LARGEST_SAMPLE_MIB << 20) {
        error_record(err, ERROR_INVALID,
                     "the sample %s is larger than the limit of %d MiB; try a part of it", path,
                     LARGEST_SAMPLE_MIB);
    } else {
        *size = status.st_size;
        return fd;
    }
    close_variable(&fd);
    return -1;
}

int sample_read(const struct plan *plan, const struct submission *submission,
                struct sample_reading_list *readings, struct error *err)
{
    if (!submission->sample.data && !submission->sample_file)
        return 0;
    int64_t size = 0;
    AUTO_CLOSE int fd = open_sample(submission, &size, err);
    if (fd < 0)
        return -1;
    struct result_text any = {.part = {fd, 0, size}};
    AUTO_TABLE struct groups groups = {0};
    int outcome = try_all(
        plan, (struct run_evidence){any.part, any.part, .files = {&any, .count = 1}}, &groups, err);
    FOR_EACH_VALUE (group, groups) {
        if (outcome == 0)
            *APPEND(plan->arena, readings) = describe(group->best);
        criteria_free(&group->best->criteria);
    }
    return outcome;
}
