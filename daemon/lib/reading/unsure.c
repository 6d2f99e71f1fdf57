#include "reading/unsure.h"

static struct findings read_from(const struct metric *metric, struct excerpt part,
                                 struct arena *arena)
{
    struct metric alone = *metric;
    struct criteria criteria = {&(struct spec){0}, .metrics = {&alone, 1}};
    struct run_evidence evidence = {.files = {&(struct result_text){.part = part}, 1}};
    struct findings findings = {arena, .streams_read = true};
    criteria_read(&criteria, &evidence, &findings);
    return findings;
}

static bool readings_agree(const struct metric *metric, const struct result_text *file)
{
    AUTO_ARENA struct arena arena = {0};
    struct excerpt all = {file->part.fd, file->part.offset - file->unsure,
                          file->part.length + file->unsure};
    struct findings appended = read_from(metric, file->part, &arena);
    struct findings rewritten = read_from(metric, all, &arena);
    bool agree = appended.metrics.count == rewritten.metrics.count &&
                 appended.misreadings.count == rewritten.misreadings.count;
    FOR_EACH (sample, appended.metrics)
        agree = agree && sample->value == number_named(rewritten.metrics, sample->name);
    return agree;
}

bool unsure_needs_no_start(const struct metric *metric)
{
    const struct metric_definition *definition = metric->definition;
    return definition->take <= TAKE_LAST && !definition->skip;
}

int unsure_check(const struct metric *metric, const struct result_text *file, struct error *err)
{
    if (!file->unsure || (file->unsure == UNSURE_ANYWHERE ? unsure_needs_no_start(metric)
                                                          : readings_agree(metric, file)))
        return 0;
    const char *state = file->unsure == UNSURE_ANYWHERE ? "was there before the run"
                        : file->part.length             ? "begins with what it held before the run"
                                                        : "holds the same as before the run";
    return unsure_refuse(file, state, err);
}

int unsure_refuse(const struct result_text *file, const char *state, struct error *err)
{
    return error_set(err, ERROR_CONFLICT,
                     "%s %s, and the value depends on whether the run wrote that anew, which could "
                     "not be seen; remove the file in `before_each`",
                     file->name, state);
}
