#include "agent/job/lease.h"

#include "campaign/clock.h"
#include "campaign/files.h"
#include "campaign/jobfiles.h"
#include "core/profile/settings.h"
#include "core/syntax/unit.h"

#include <math.h>
#include <stdlib.h>

/* Seconds. Each look is a round trip to a file server, which very short runs would feel. */
#define CONTROL_INTERVAL 0.02

/* Not in the job's arena, which would keep every smaller list too. */
static void add_sample(struct numbers *samples, double value)
{
    samples->items = xgrow(samples->items, samples->count, sizeof value);
    samples->items[samples->count++] = value;
}

static void update_state(struct lease *lease)
{
    lease->state = progress_judge(&lease->progress, lease->rule, lease->samples.items, lease->tick);
    /* They are for the timings' sake. */
    if (lease->state == PROGRESS_PROFILING)
        lease->warmups_done = lease->warmups;
}

void lease_give_up_profile(struct lease *lease)
{
    lease->progress.profile_failures = PROFILE_FAILURES_IN_A_ROW;
    update_state(lease);
}

void lease_set_rule(struct lease *lease, struct rule rule)
{
    lease->rule = rule;
    update_state(lease);
}

bool lease_is_open(const struct lease *lease)
{
    return !lease->abandoned && progress_needs_runs(lease->state) &&
           (lease->progress.done < lease->quota || lease->state == PROGRESS_PROFILING);
}

void lease_record(struct lease *lease, const struct run *run, double elapsed, const char *primary)
{
    if (run->kind == RUN_TIMED && run->outcome == RUN_OK) {
        /* In the base unit, as the printed one may change from run to run. */
        double scale = unit_scale(text_named(run->units, primary));
        double tick = fmax(number_named(run->ticks, primary), 0) * scale;
        add_sample(&lease->samples, number_named(run->metrics, primary) * scale);
        lease->tick = lease->progress.done ? fmin(lease->tick, tick) : tick;
    }
    lease->warmups_done += run->kind == RUN_WARM_UP && run->outcome != RUN_INTERRUPTED;
    progress_add_run(&lease->progress, run->kind, run->outcome, elapsed);
    if (run_was_futile(run))
        progress_give_up(&lease->progress);
    update_state(lease);
}

/* ---- The plan ---- */

/* Returns 1, 0 at the end, or -1. Takes TYPED(name, value). */
static int read_line(FILE *plan, const struct record *record, void *value, struct arena *arena,
                     struct error *err)
{
    AUTO_FREE char *line = NULL;
    size_t capacity = 0;
    ssize_t length = getline(&line, &capacity, plan);
    if (length < 0)
        return ferror(plan) ? error_errno(err, "cannot read the job's " JOB_PLAN) : 0;
    line[length - (line[length - 1] == '\n')] = '\0';
    if (parse_record(record, value, line, arena, err) < 0)
        return error_prefix(err, "the job's " JOB_PLAN " is damaged");
    return 1;
}

static void add_lease(struct leases *leases, const struct lease_line *line, int64_t offset)
{
    const struct spec *spec = line->spec ? line->spec : &(struct spec){0};
    struct numbers samples = line->earlier.samples;
    leases->items = xgrow(leases->items, leases->count, sizeof *leases->items);
    struct lease *lease = &leases->items[leases->count++];
    *lease = (struct lease){.position = line->configuration,
                            .plan_offset = offset,
                            .rule = line->rule,
                            .quota = line->quota,
                            .reference = line->reference,
                            .progress = line->earlier.progress,
                            .tick = fmax(line->earlier.tick, 0),
                            .identity = arena_text(leases->arena, line->identity),
                            .goes_first = line->goes_first,
                            .build = line->builds ? spec->build.id : 0,
                            .warmups = spec->warmup,
                            .delay = spec->delay};
    lease->progress.profiles = profiled_runs(spec);
    FOR_EACH (id, line->excused)
        *APPEND(leases->arena, &lease->excused) = arena_text(leases->arena, *id);
    leases->in_script |= spec->in_script;
    for (size_t i = 0; (int)i < lease->progress.done; i++)
        add_sample(&lease->samples, i < samples.count ? samples.items[i] : NAN);
    update_state(lease);
}

int leases_load(struct leases *leases, const char *directory, struct plan_header *header,
                struct error *err)
{
    AUTO_FREE char *path = path_join(directory, JOB_PLAN);
    leases->control_path = arena_keep(leases->arena, path_join(directory, JOB_CONTROL));
    if (!(leases->plan = fopen(path, "re")))
        return error_errno(err, "cannot read %s", path);
    int found = read_line(leases->plan, TYPED(plan_header, header), leases->arena, err);
    /* The version is decoded first, and explains any fault in the rest. */
    if (header->version != JOB_FILES_VERSION && (found >= 0 || header->version))
        return error_set(err, ERROR_INVALID, "%s has version %d, but this agent reads %d", path,
                         header->version, JOB_FILES_VERSION);
    leases->own_rules = header->goal.kind != GOAL_NONE;
    FOR_EACH (id, header->matched)
        set_add(&leases->matched, *id);
    while (found > 0) {
        AUTO_ARENA struct arena arena = {0};
        struct lease_line line;
        int64_t offset = ftello(leases->plan);
        found = read_line(leases->plan, TYPED(lease_line, &line), &arena, err);
        if (found > 0)
            add_lease(leases, &line, offset);
    }
    return found;
}

const struct spec *lease_spec(struct leases *leases, const struct lease *lease, struct arena *arena,
                              struct error *err)
{
    struct lease_line line = {0};
    if (fseeko(leases->plan, lease->plan_offset, SEEK_SET) == 0 &&
        read_line(leases->plan, TYPED(lease_line, &line), arena, err) < 0)
        return NULL;
    struct spec *spec = line.spec;
    if (!spec) {
        error_set(err, ERROR_INVALID, "the job's " JOB_PLAN " has no spec for configuration %d",
                  lease->position);
    } else if (spec->in_script && !spec->directory && leases->first_directory) {
        /* By way of a value, since braces in the directory's name are no placeholder. */
        set_text(arena, &spec->values, "script-directory", leases->first_directory);
        spec->directory = "{{script-directory}}";
    }
    return spec;
}

static int compare_positions(const void *position, const void *lease)
{
    return *(const int *)position - ((const struct lease *)lease)->position;
}

struct lease *leases_find(const struct leases *leases, int position)
{
    return leases->items ? bsearch(&position, leases->items, leases->count, sizeof *leases->items,
                                   compare_positions)
                         : NULL;
}

/* ---- The control file ---- */

void leases_follow_control(struct leases *leases, bool now)
{
    if (!now && clock_monotonic() - leases->control_read < CONTROL_INTERVAL)
        return;
    AUTO_TEXT struct text contents = {0};
    AUTO_ARENA struct arena arena = {0};
    struct control control;
    struct error err;
    int outcome = file_read(leases->control_path, 0, SIZE_MAX, &contents, &err);
    leases->control_read = clock_monotonic();
    if (outcome < 0 || string_equals(contents.data, leases->control) ||
        record_parse(control, &control, contents.data, &arena, &err) < 0)
        return;
    leases->stop = control.action == CONTROL_STOP;
    FOR_EACH (id, control.matched)
        set_add(&leases->matched, *id);
    FOR_EACH (entry, control.rules) {
        struct lease *lease = leases_find(leases, (int)strtol(entry->position, NULL, 10));
        if (lease && !leases->own_rules)
            lease_set_rule(lease, entry->rule);
    }
    free(leases->control);
    leases->control = text_take(&contents);
}
