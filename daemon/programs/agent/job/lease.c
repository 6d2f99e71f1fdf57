#include "agent/job/lease.h"

#include "campaign/clock.h"
#include "campaign/files.h"
#include "campaign/jobfiles.h"
#include "core/profile/settings.h"

#include <math.h>
#include <stdlib.h>

/* Seconds. Each look is a round trip to a file server, which very short runs would feel. */
#define CONTROL_INTERVAL 0.02

static void update_standing(struct lease *lease)
{
    lease->state = progress_judge(&lease->progress, lease->rule, lease->samples, lease->tick);
    /* They are for the timings' sake. */
    if (lease->state == PROGRESS_PROFILING)
        lease->warmups_done = lease->warmups;
}

void lease_give_up_profile(struct lease *lease)
{
    lease->progress.profile_failures = PROFILE_FAILURES_IN_A_ROW;
    update_standing(lease);
}

void lease_set_rule(struct lease *lease, struct rule rule)
{
    lease->rule = rule;
    update_standing(lease);
}

bool lease_is_open(const struct lease *lease)
{
    return !lease->abandoned && progress_needs_runs(lease->state) &&
           (lease->progress.done < lease->quota || lease->state == PROGRESS_PROFILING);
}

static void set_sample(struct lease *lease, int index, double value)
{
    lease->samples = xgrow(lease->samples, (size_t)index, sizeof *lease->samples);
    lease->samples[index] = value;
}

void lease_record(struct lease *lease, enum run_kind kind, enum run_outcome outcome, double elapsed,
                  double sample, double tick)
{
    if (kind == RUN_TIMED && outcome == RUN_OK) {
        set_sample(lease, lease->progress.done, sample);
        lease->tick = lease->progress.done ? fmin(lease->tick, tick) : tick;
    }
    lease->warmups_done += kind == RUN_WARM_UP && outcome != RUN_INTERRUPTED;
    progress_add_run(&lease->progress, kind, outcome, elapsed);
    update_standing(lease);
}

/* ---- The plan ---- */

/* Returns 1, 0 at the end, or -1. */
static int read_line(FILE *plan, json_object **entry, struct error *err)
{
    AUTO_FREE char *line = NULL;
    size_t capacity = 0;
    ssize_t length = getline(&line, &capacity, plan);
    if (length < 0)
        return ferror(plan) ? error_errno(err, "cannot read the job's " JOB_PLAN) : 0;
    *entry = json_parse(line, (size_t)length - (line[length - 1] == '\n'), err);
    return *entry ? 1 : error_prefix(err, "the job's " JOB_PLAN " is damaged");
}

static void add_lease(struct leases *leases, json_object *entry, int64_t offset)
{
    leases->items = xgrow(leases->items, leases->count, sizeof *leases->items);
    struct lease *lease = &leases->items[leases->count++];
    json_object *spec = field(entry, "spec");
    *lease = (struct lease){
        .position = (int)field_int(entry, "configuration", 0),
        .plan_offset = offset,
        .rule = rule_from_json(field(entry, "rule")),
        .quota = (int)field_int(entry, "quota", INT32_MAX),
        .reference = (int)field_int(entry, "reference", -1),
        .progress = {.done = (int)field_int(entry, "done", 0),
                     .attempt = (int)field_int(entry, "attempt", 1),
                     .failures = (int)field_int(entry, "failures", 0),
                     .longest = fmax(field_number(entry, "longest"), 0),
                     .profiles = profile_runs(spec),
                     .profiled = (int)field_int(entry, "profiled", 0),
                     .profile_failures = (int)field_int(entry, "profile_failures", 0)},
        .tick = fmax(field_number(entry, "tick"), 0),
        .identity = xstrdup(field_text(entry, "identity")),
        .goes_first = field_bool(entry, "goes_first"),
        .build = field_bool(entry, "builds") ? field_int(field(spec, "build"), "id", -1) : -1,
        .warmups = (int)field_int(spec, "warmup", 0),
        .delay = fmax(field_number(spec, "delay"), 0)};
    leases->in_script = leases->in_script || field_bool(spec, "in_script");
    for (int i = 0; i < lease->progress.done; i++) {
        json_object *sample = list_item(field(entry, "samples"), (size_t)i);
        set_sample(lease, i, sample ? json_object_get_double(sample) : NAN);
    }
    update_standing(lease);
}

int leases_load(struct leases *leases, const char *directory, struct error *err)
{
    AUTO_FREE char *path = path_join(directory, JOB_PLAN);
    leases->control_path = path_join(directory, JOB_CONTROL);
    if (!(leases->plan = fopen(path, "re")))
        return error_errno(err, "cannot read %s", path);
    if (read_line(leases->plan, &leases->header, err) < 0)
        return -1;
    int64_t version = field_int(leases->header, "version", 0);
    if (version != JOB_FILES_VERSION)
        return error_set(err, ERROR_INVALID, "%s has version %lld, but this agent reads %d", path,
                         (long long)version, JOB_FILES_VERSION);
    for (;;) {
        int64_t offset = ftello(leases->plan);
        AUTO_JSON json_object *entry = NULL;
        int found = read_line(leases->plan, &entry, err);
        if (found <= 0)
            return found;
        add_lease(leases, entry, offset);
    }
}

/* By way of a value, since braces in the directory's name are no placeholder. */
static void follow_script(const struct leases *leases, json_object *spec)
{
    json_object *values = field(spec, "values");
    if (!field_bool(spec, "in_script") || field(spec, "directory") || !leases->first_directory ||
        !is_map(values))
        return;
    put_text(values, "script-directory", leases->first_directory);
    put_text(spec, "directory", "{{script-directory}}");
}

json_object *lease_spec(struct leases *leases, const struct lease *lease, struct error *err)
{
    AUTO_JSON json_object *entry = NULL;
    if (fseeko(leases->plan, lease->plan_offset, SEEK_SET) == 0 &&
        read_line(leases->plan, &entry, err) < 0)
        return NULL;
    json_object *spec = field(entry, "spec");
    follow_script(leases, spec);
    if (is_map(spec))
        return json_object_get(spec);
    error_set(err, ERROR_INVALID, "the job's " JOB_PLAN " has no spec for configuration %d",
              lease->position);
    return NULL;
}

void leases_free(struct leases *leases)
{
    for (size_t i = 0; i < leases->count; i++) {
        free(leases->items[i].samples);
        free(leases->items[i].identity);
        strings_free(&leases->items[i].warned);
    }
    if (leases->plan)
        fclose(leases->plan);
    json_object_put(leases->header);
    free(leases->items);
    free(leases->first_directory);
    free(leases->control_path);
    text_free(&leases->control);
}

/* ---- The control file ---- */

static void apply_control(struct leases *leases, json_object *control)
{
    leases->stop = string_equals(field_text(control, "action"), "stop");
    /* In a contest of our own, the daemon's rules lag behind ours. */
    for (size_t i = 0; i < leases->count && !field(leases->header, "contest"); i++) {
        struct lease *lease = &leases->items[i];
        AUTO_FREE char *key = xformat("%d", lease->position);
        json_object *rule = field(field(control, "rules"), key);
        if (rule)
            lease_set_rule(lease, rule_from_json(rule));
    }
}

void leases_follow_control(struct leases *leases, bool now)
{
    if (!now && clock_monotonic() - leases->control_read < CONTROL_INTERVAL)
        return;
    AUTO_TEXT struct text contents = {0};
    struct error err;
    int outcome = file_read(leases->control_path, 0, SIZE_MAX, &contents, &err);
    leases->control_read = clock_monotonic();
    if (outcome < 0 || string_equals(text_string(&contents), text_string(&leases->control)))
        return;
    AUTO_JSON json_object *control = json_parse(contents.data, contents.length, &err);
    if (!control)
        return;
    apply_control(leases, control);
    text_truncate(&leases->control, 0);
    text_append(&leases->control, text_string(&contents));
}
