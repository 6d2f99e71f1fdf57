#include "cluster.h"

#include "campaign/files.h"
#include "campaign/jobfiles.h"
#include "core/decisions/progress.h"
#include "machine.h"
#include "model/job_files.h"
#include "model/scheduler.h"
#include "store/jobs.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_JOBS = 512, MOST_LEASES = 8 };

/* Within the daemon's grace period. */
#define LONGEST_FILE_LAG 8.0

struct simulated_lease {
    int position;
    struct rule rule;
    struct progress progress;
    char result_file; /* its one letter, or 0 */
    bool excused;
};

/* A job's directory, its record in the scheduler, and its agent. */
static struct place {
    char *directory, *plan, *control, *claim;
    struct text journal;
    size_t visible; /* of the journal, from the login node */
    double all_visible_at;

    char *key;
    int id;
    bool local;
    enum job_presence presence;
    const char *state;
    bool arrived_late;

    bool alive;
    int64_t campaign;
    int job;
    struct simulated_lease leases[MOST_LEASES];
    size_t lease_count, turn;
    struct simulated_lease *running;
    bool has_matched, has_missed; /* the campaign's one pattern */
} places[MOST_JOBS];
static size_t place_count;
static int last_id;

static struct deed *deeds;
static size_t deed_count;

static struct place *place_of(const char *path)
{
    for (struct place *place = places; place < places + place_count; place++) {
        size_t length = strlen(place->directory);
        if (string_starts(path, place->directory) && (!path[length] || path[length] == '/'))
            return place;
    }
    return NULL;
}

static void replace(char **slot, const char *text)
{
    free(*slot);
    *slot = xstrdup(text);
}

static bool disk_is_full(void)
{
    return prevails(FAULT_DIRECTORY_FULL, 0.01);
}

/* ---- The agent ---- */

static void leave_queue(struct place *place, const char *state)
{
    if (place->presence == PRESENCE_ABSENT || place->presence == PRESENCE_ENDED)
        return;
    place->presence =
        !place->local && strikes(FAULT_PURGED, 0.5) ? PRESENCE_ABSENT : PRESENCE_ENDED;
    place->state = state;
}

static void die(struct place *place, const char *state)
{
    place->alive = false;
    leave_queue(place, state);
}

static void show_journal(struct place *place)
{
    if (machine.now >= place->all_visible_at)
        place->visible = place->journal.length;
}

/* Takes over the line. Returns whether it is there to be read. */
static bool journal(struct place *place, char *line)
{
    AUTO_FREE char *owned = line;
    size_t length = strlen(line);
    if (!place->alive)
        return false;
    if (machine.traces)
        printf("%9.3f   %s: %s", machine.now, place->directory, line);
    show_journal(place);
    if (place->visible == place->journal.length && !place->local &&
        strikes(FAULT_LATE_LINES, 0.2)) {
        place->visible += (size_t)random_int((int)length);
        place->all_visible_at = machine.now + random_real(LONGEST_FILE_LAG);
    }
    bool torn = disk_is_full();
    bool damaged = strikes(FAULT_DAMAGED_LINE, 0.02);
    if (damaged)
        memset(line, random_int(2) ? '\0' : '#', 1 + (size_t)random_int((int)length - 1));
    text_append_bytes(&place->journal, line, torn ? (size_t)random_int((int)length) : length);
    if (torn)
        die(place, "FAILED");
    return !torn && !damaged;
}

static bool journal_run(struct place *place, const char *event, const char *rest)
{
    const struct simulated_lease *lease = place->running;
    return journal(place, xformat("{\"event\":\"%s\",\"at\":%.3f,\"configuration\":%d,\"kind\":"
                                  "\"timed\",\"repetition\":%d,\"attempt\":%d%s}\n",
                                  event, machine.now, lease->position, lease->progress.done + 1,
                                  lease->progress.attempt, rest));
}

static void end_run(struct place *place, enum run_outcome outcome)
{
    place->has_missed = outcome == RUN_FAILED && !place->has_matched && !place->running->excused;
    place->has_matched |= outcome == RUN_OK;
    const char *news = outcome == RUN_OK   ? ",\"matched\":[\"m\"]"
                       : place->has_missed ? ",\"missed\":[{\"sought\":\"m\",\"cause\":\"no\"}]"
                                           : "";
    AUTO_FREE char *rest =
        xformat(",\"outcome\":\"%s\",\"elapsed\":1,\"error\":\"no\",\"metrics\":{\"time\":%zu}%s",
                run_outcome_names[outcome], deed_count + 1, news);
    bool readable = journal_run(place, "run", rest);
    if (outcome == RUN_OK) {
        deeds = xgrow(deeds, deed_count, sizeof *deeds);
        deeds[deed_count++] = (struct deed){place->campaign, place->job, place->running->position,
                                            !readable || place->presence != PRESENCE_RUNNING};
    }
    progress_add_run(&place->running->progress, RUN_TIMED, outcome, 1);
    place->running = NULL;
}

static void end_job(struct place *place, const char *reason, const char *state)
{
    if (place->alive && place->running)
        end_run(place, RUN_INTERRUPTED);
    journal(place,
            xformat("{\"event\":\"end\",\"at\":%.3f,\"reason\":\"%s\"}\n", machine.now, reason));
    die(place, state);
}

/* Whether the daemon has closed its books, other than for a user who wanted it so at any price. */
static bool is_written_off(const struct place *place)
{
    AUTO_JOB struct job_row job = {0};
    require(store_job(machine.engine.store, place->campaign, place->job, &job));
    return !isnan(job.ended) && !(job.stop == STOP_NOW && machine.enabled[FAULT_DIRECTORY_FULL]);
}

/* A job that the daemon has written off may still finish the run that it was at. */
static bool shares_result_file(const struct place *place)
{
    char file = place->running->result_file;
    for (const struct place *other = places; file && other < places + place_count; other++)
        if (other != place && other->alive && other->presence == PRESENCE_RUNNING &&
            place->presence == PRESENCE_RUNNING && other->running &&
            other->running->result_file == file)
            return true;
    return false;
}

static void begin_run(struct place *place)
{
    AUTO_ARENA struct arena arena = {0};
    struct control control;
    struct error err;
    require(record_parse(control, &control, place->control, &arena, &err) == 0);
    if (place->has_missed || control.action == CONTROL_STOP) {
        end_job(place, place->has_missed ? "unmatched" : "stopped", "COMPLETED");
        return;
    }
    place->has_matched |= control.matched.count > 0;
    for (size_t i = 0; i < place->lease_count && !place->running; i++) {
        struct simulated_lease *lease = &place->leases[place->turn++ % place->lease_count];
        const struct control_rule *entry =
            FIND(control.rules, arena_format(&arena, "%d", lease->position));
        if (entry)
            lease->rule = entry->rule;
        if (progress_judge(&lease->progress, lease->rule, NULL, 0) == PROGRESS_OPEN)
            place->running = lease;
    }
    if (!place->running) {
        end_job(place, "finished", "COMPLETED");
        return;
    }
    require(!is_written_off(place));
    require(!shares_result_file(place));
    journal_run(place, "begin", "");
}

static void plan_start(struct place *place);

static void suffer(struct place *place)
{
    const double often = 0.04;
    if (strikes(FAULT_AGENT_CRASH, often)) {
        die(place, "FAILED");
    } else if (place->local || place->presence != PRESENCE_RUNNING) {
        return;
    } else if (strikes(FAULT_NODE, often)) {
        die(place, "NODE_FAIL");
    } else if (strikes(FAULT_PREEMPTED, often)) {
        end_job(place, "signal", "PREEMPTED");
    } else if (strikes(FAULT_SCANCEL, often)) {
        end_job(place, "signal", "CANCELLED");
    } else if (strikes(FAULT_TIME_LIMIT, often)) {
        end_job(place, "time", "COMPLETED");
    } else if (strikes(FAULT_REQUEUED, often)) {
        end_job(place, "signal", "PENDING");
        place->presence = PRESENCE_PENDING;
        plan_start(place);
    } else if (strikes(FAULT_FORGOTTEN, often)) {
        /* The controller has crashed: the job runs on, and its id goes to the next. */
        place->presence = PRESENCE_ABSENT;
        last_id = place->id - 1;
    }
}

static void step_agent(void *data)
{
    struct place *place = data;
    if (place->alive)
        suffer(place);
    if (place->alive && place->running)
        end_run(place, strikes(FAULT_FAILED_RUN, 0.2) ? RUN_FAILED : RUN_OK);
    if (place->alive)
        begin_run(place);
    if (place->alive)
        machine_plan(random_real(random_int(8) ? 1 : 20), step_agent, place);
}

static void read_plan(struct place *place)
{
    AUTO_ARENA struct arena arena = {0};
    const char *rest = place->plan;
    struct plan_header header;
    struct error err;
    require(record_parse(plan_header, &header, arena_keep(&arena, string_next_line(&rest)), &arena,
                         &err) == 0);
    place->campaign = header.campaign;
    place->job = header.job;
    place->has_matched = header.matched.count;
    while (*rest) {
        struct lease_line line;
        require(record_parse(lease_line, &line, arena_keep(&arena, string_next_line(&rest)), &arena,
                             &err) == 0);
        const char *from = line.spec->metrics.items->from;
        place->leases[place->lease_count++] =
            (struct simulated_lease){line.configuration, line.rule, line.earlier.progress,
                                     (char)(*from == '/' ? from[1] : 0), line.excused.count > 0};
    }
}

static void start_agent(void *data)
{
    struct place *place = data;
    if (place->presence != PRESENCE_PENDING)
        return;
    if (!place->local && strikes(FAULT_SCANCEL, 0.05)) {
        leave_queue(place, "CANCELLED");
    } else if (place->claim || disk_is_full()) {
        leave_queue(place, place->claim ? "COMPLETED" : "FAILED");
    } else {
        place->presence = PRESENCE_RUNNING;
        place->state = "RUNNING";
        place->alive = true;
        replace(&place->claim, "{\"owner\":\"agent\"}");
        read_plan(place);
        journal(place, xformat("{\"event\":\"start\",\"at\":%.3f}\n", machine.now));
        machine_plan(random_real(1), step_agent, place);
    }
}

static void plan_start(struct place *place)
{
    machine_plan(random_real(random_int(4) ? 2 : 60), start_agent, place);
}

/* ---- The scheduler ---- */

static void arrive(void *data)
{
    struct place *place = data;
    place->id = ++last_id;
    place->presence = PRESENCE_PENDING;
    place->state = "PENDING";
    if (place->local)
        start_agent(place);
    else
        plan_start(place);
}

static bool is_silent(bool local, struct error *err)
{
    error_record(err, ERROR_UNAVAILABLE, "the scheduler does not answer");
    return machine_has_crashed() || (!local && prevails(FAULT_CONTROLLER_DOWN, 0.03));
}

static enum submit_outcome submit(const struct scheduler *self, const struct job_launch *launch,
                                  char id[JOB_ID_SIZE], struct error *err)
{
    struct place *place = place_of(launch->directory);
    place->local = !self->allocates;
    if (is_silent(place->local, err) || prevails(FAULT_SUBMIT_LIMIT, 0.2))
        return SUBMIT_LATER;
    require(!place->key);
    place->key = xstrdup(launch->key);
    if (strikes(FAULT_LOST_REQUEST, 0.2))
        return SUBMIT_UNCERTAIN;
    if (strikes(FAULT_LATE_ARRIVAL, 0.3)) {
        place->arrived_late = true;
        machine_plan(random_real(4), arrive, place);
        return SUBMIT_UNCERTAIN;
    }
    arrive(place);
    if (machine_has_crashed() || strikes(FAULT_LOST_REPLY, 0.3))
        return SUBMIT_UNCERTAIN;
    snprintf(id, JOB_ID_SIZE, "%d", place->id);
    return SUBMIT_ACCEPTED;
}

static int query(const struct scheduler *self, struct job_status *jobs, size_t count,
                 struct error *err)
{
    (void)self;
    const struct place *first = place_of(jobs->directory);
    if (is_silent(first && first->local, err))
        return -1;
    for (struct job_status *job = jobs; job < jobs + count; job++) {
        const struct place *place = place_of(job->directory);
        job->presence = place ? place->presence : PRESENCE_ABSENT;
        job->expected_start = NAN;
        if (!place || job->presence == PRESENCE_ABSENT)
            continue;
        require(string_equals(job->key, place->key));
        job->cancelled = !place->local && string_equals(place->state, "CANCELLED");
        snprintf(job->id, sizeof job->id, "%d", place->id);
        snprintf(job->state, sizeof job->state, "%s", place->local ? "" : place->state);
    }
    return 0;
}

static int cancel(const struct scheduler *self, const struct job_status *jobs, size_t count,
                  struct error *err)
{
    (void)self;
    for (const struct job_status *job = jobs; job < jobs + count; job++) {
        struct place *place = place_of(job->directory);
        if (!job->unwanted || place->presence == PRESENCE_ABSENT)
            continue;
        if (is_silent(place->local, err))
            return -1;
        end_job(place, "signal", "CANCELLED");
    }
    return 0;
}

static const struct mishap mishaps[] = {
    {"NODE_FAIL", .cause = "its node failed", .fails_runs = true},
    {"PREEMPTED", .cause = "it was pre-empted", .fails_runs = true},
    {"REQUEUED", .cause = "it was requeued", .fails_runs = true},
    {0},
};

SCHEDULER(simulated_cluster) = {SIMULATED_CLUSTER, "the cluster", .allocates = true,
                                .daemon = &(const struct daemon_side){submit, query, cancel,
                                                                      .slowest_query = 30, mishaps,
                                                                      "COMPLETED", "REQUEUED"}};
SCHEDULER(simulated_machine) = {
    SIMULATED_MACHINE, "the login node",
    .daemon = &(const struct daemon_side){submit, query, cancel, .slowest_query = 1}};

/* ---- The work directory ---- */

static int check_writable(struct error *err)
{
    return machine_has_crashed() || disk_is_full()
               ? error_set(err, ERROR_SYSTEM, "No space left on device")
               : 0;
}

int cluster_directory_create(const char *path, struct error *err)
{
    if (!strstr(path, "/job-") || place_of(path))
        return 0;
    if (check_writable(err) < 0)
        return -1;
    require(place_count < MOST_JOBS);
    places[place_count++] = (struct place){.directory = xstrdup(path)};
    return 0;
}

int cluster_file_replace(const char *path, const char *bytes, size_t length, mode_t mode,
                         struct error *err)
{
    (void)length, (void)mode;
    struct place *place = place_of(path);
    if (check_writable(err) < 0)
        return -1;
    if (place)
        replace(strstr(path, JOB_PLAN) ? &place->plan : &place->control, bytes);
    return 0;
}

int cluster_file_read(const char *path, int64_t offset, size_t limit, struct text *contents,
                      struct error *err)
{
    (void)limit;
    struct place *place = place_of(path);
    if (machine_has_crashed())
        return error_set(err, ERROR_SYSTEM, "crashed");
    if (!place)
        return 0;
    show_journal(place);
    size_t end = place->visible < place->journal.length ? place->visible : place->journal.length;
    if ((size_t)offset < end)
        text_append_bytes(contents, place->journal.data + offset, end - (size_t)offset);
    return 0;
}

void cluster_file_tail(const char *path, size_t limit, struct text *contents)
{
    (void)path, (void)limit, (void)contents;
}

char *cluster_copy_agent(const char *agent, const char *work_directory, struct error *err)
{
    (void)work_directory;
    return check_writable(err) < 0 ? NULL : xstrdup(agent);
}

int cluster_claim_take(const char *directory, const struct claim *claim, struct error *err)
{
    struct place *place = place_of(directory);
    if (check_writable(err) < 0)
        return -1;
    if (place->claim)
        return 0;
    place->claim = record_dump(claim, claim);
    return 1;
}

int cluster_claim_read(const char *directory, struct claim *claim, struct arena *arena,
                       struct error *err)
{
    return record_parse(claim, claim, place_of(directory)->claim, arena, err);
}

/* ---- For the test ---- */

const struct deed *cluster_deeds(size_t *count)
{
    *count = deed_count;
    return deeds;
}

void cluster_reboot_login_node(void)
{
    for (struct place *place = places; place < places + place_count; place++)
        if (place->local)
            die(place, "REBOOTED");
}

void cluster_require_no_orphan(void)
{
    for (const struct place *place = places; place < places + place_count; place++)
        /* One that came after it was given up finds its claim taken, as begin_run checks. */
        require(place->arrived_late ||
                (place->presence != PRESENCE_PENDING && place->presence != PRESENCE_RUNNING));
}

void cluster_clear(void)
{
    for (struct place *place = places; place < places + place_count; place++) {
        free(place->directory);
        free(place->plan);
        free(place->control);
        free(place->claim);
        free(place->key);
        text_free(&place->journal);
    }
    free(deeds);
    deeds = NULL;
    deed_count = place_count = 0;
    last_id = 0;
}
