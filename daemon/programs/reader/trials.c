#include "reader/trials.h"

#include "reading/nearest.h"

static struct trial *trial_of(struct trials *trials, const char *key, const char *name, bool is_new)
{
    struct trial *trial = TABLE_PUT(&trials->all, key);
    if (!trial->fate.key)
        trial->fate =
            (struct reading_trial){.key = KEY_OF(trial), .name = arena_text(&trials->arena, name)};
    trial->is_new |= is_new;
    return trial;
}

static void link_metrics(struct trials *trials, struct trial **links, const struct spec *spec,
                         const struct reading_plan *plan, bool expressions)
{
    FOR_EACH (metric, spec->metrics) {
        if (expressions != (metric->expression != NULL))
            continue;
        AUTO_FREE char *key = record_dump(metric_definition, metric);
        AUTO_FREE char *name = xformat("gives metric %s a value", metric->name);
        links[metric - spec->metrics.items] =
            trial_of(trials, key, name,
                     string_index(metric->name, plan->unchanged.items, plan->unchanged.count) < 0);
    }
}

struct trial_links trials_link(struct trials *trials, const struct spec *spec,
                               const struct reading_plan *plan, struct arena *arena)
{
    struct trial_links links = {arena_zeroed(arena, spec->metrics.count, sizeof(void *)),
                                arena_zeroed(arena, spec->expect.output.count, sizeof(void *))};
    link_metrics(trials, links.metrics, spec, plan, false);
    link_metrics(trials, links.metrics, spec, plan, true);
    FOR_EACH (pattern, spec->expect.output) {
        AUTO_FREE char *key = xformat("expect %s", *pattern);
        links.outputs[pattern - spec->expect.output.items] =
            trial_of(trials, key, "matches a pattern of expect.output", plan->more_patterns);
    }
    return links;
}

/* `misreading` is NULL after a success. */
static void note(struct trials *trials, struct trial *trial, const struct trial_run *run,
                 const struct misreading *misreading, bool had_value)
{
    struct reading_trial *fate = &trial->fate;
    fate->succeeded |= !misreading;
    if (fate->succeeded)
        return;
    if (!run->lacks_text) {
        fate->fails_runs |= misreading_counts(misreading);
        fate->is_suspect |= had_value || (trial->is_new && fate->fails_runs);
    }
    if (fate->run)
        return;
    fate->run = run->id;
    fate->cause = arena_text(&trials->arena, misreading->message);
    if (!misreading->source || misreading->cause != ERROR_NOT_FOUND)
        return;
    fate->nearest = nearest_lines(misreading, run->evidence, &trials->arena);
    /* A file's name lasts only as long as its run. */
    record_keep(clues, &fate->nearest, &trials->arena);
}

void trials_note_metric(struct trials *trials, struct trial *trial, const struct trial_run *run,
                        const struct metric_definition *metric, bool had_value)
{
    const struct misreading *own = NULL;
    FOR_EACH (misreading, run->findings->misreadings)
        own = misreading->metric == metric ? misreading : own;
    if (!own || misreading_counts(own) || !metric->quiet || had_value)
        note(trials, trial, run, own, had_value);
}

void trials_note_expectation(struct trials *trials, struct trial *trial,
                             const struct trial_run *run, const char *source)
{
    const struct misreading *own = NULL;
    FOR_EACH (misreading, run->findings->misreadings)
        if (misreading->kind == MISREAD_OUTPUT && string_equals(misreading->source, source))
            own = misreading;
    note(trials, trial, run, own, false);
}

struct reading_trial_list trials_list(struct trials *trials)
{
    struct reading_trial_list list = {0};
    FOR_EACH_VALUE (trial, trials->all)
        if (trial->fate.succeeded || trial->fate.run)
            *APPEND(&trials->arena, &list) = trial->fate;
    return list;
}

void trials_free(struct trials *trials)
{
    table_free(&trials->all);
    arena_free(&trials->arena);
}
