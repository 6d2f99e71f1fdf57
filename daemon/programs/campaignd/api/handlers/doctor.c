/* doctor.c - have campaign-doctor check this machine, and try a compute node with a campaign. */
#include "api/handlers/handlers.h"

#include "api/handlers/submit.h"
#include "campaign/places.h"
#include "campaign/process.h"
#include "store/configurations.h"
#include "store/jobs.h"

#include <microhttpd.h>

#define PROBE "doctor-probe"

/* Beyond the sum of its checks' own deadlines. */
enum { EXAMINATION_SECONDS = 300 };

struct consultation {
    struct arena *arena; /* the request's, which waits meanwhile */
    struct doctor_order order;
    struct diagnoses found;
    int outcome;
    struct error error;
};

static int consult(struct consultation *consultation, struct error *err)
{
    AUTO_FREE char *doctor = helper_path("campaign-doctor");
    if (!doctor)
        return error_set(err, ERROR_SYSTEM, "campaign-doctor is missing; install campaignd again");
    AUTO_FREE char *order = record_dump(doctor_order, &consultation->order);
    struct process_request call = {
        .argv = (char *[]){doctor, NULL}, .input = order, .deadline = EXAMINATION_SECONDS};
    AUTO_FREE char *answer = process_answer(&call, err);
    return answer ? record_parse(diagnoses, &consultation->found, answer, consultation->arena, err)
                  : -1;
}

static void run_doctor(void *state)
{
    struct consultation *consultation = state;
    consultation->outcome = consult(consultation, &consultation->error);
}

static int reply_checks(struct request *request, struct diagnosis_list checks)
{
    struct checks_reply reply = {.healthy = true, .checks = checks};
    FOR_EACH (check, checks)
        reply.healthy = reply.healthy && check->status != CHECK_FAULT;
    return reply_record(request, MHD_HTTP_OK, checks_reply, &reply);
}

static int reply_consultation(struct request *request, struct error *err)
{
    const struct consultation *consultation = request->state;
    if (consultation->outcome == 0)
        return reply_checks(request, consultation->found.list);
    *err = consultation->error;
    return -1;
}

int post_doctor(struct request *request, struct error *err)
{
    struct doctor_body body;
    if (request_body(request, doctor_body, &body, err) < 0 ||
        settle_environment(&request->arena, &body.environment, err) < 0)
        return -1;
    struct consultation *consultation = request->state =
        arena_new(&request->arena, struct consultation);
    consultation->arena = &request->arena;
    consultation->order = (struct doctor_order){request->server->state_directory,
                                                request->engine->work_directory, body.environment};
    return request_defer_planning(request, run_doctor, reply_consultation);
}

/* ---- The probe ---- */

int post_probe(struct request *request, struct error *err)
{
    static const char source[] =
        "{name: " PROBE ", command: [/bin/true], repetitions: 1, retries: 0,"
        " slurm: {time: 2m, exclusive: false}}";
    struct probe_body body;
    if (request_body(request, probe_body, &body, err) < 0)
        return -1;
    struct submission submission = {.source = {source, sizeof source - 1},
                                    .file = PROBE,
                                    .directory = request->engine->work_directory,
                                    .set = body.set,
                                    .environment = body.environment,
                                    .umask = body.umask,
                                    .stack_limit = body.stack_limit};
    return submit(request, &submission, false, err);
}

static struct diagnosis explain_failure(struct request *request, const struct job_row *job)
{
    const struct campaign *campaign = &request->campaign;
    AUTO_CONFIGURATIONS struct configuration_rows rows =
        store_configurations(request->store, campaign->id);
    const char *output = rows.count && rows.items[0].error_output ? rows.items[0].error_output : "";
    const char *error = rows.count ? rows.items[0].error : NULL;
    const char *cause = job->reason ? job->reason : error ? error : "it was cancelled";
    const char *message = arena_format(&request->arena, "the job did not succeed: %s%s%.600s",
                                       cause, *output ? ": " : "", output);
    const char *remedy = "choose a --work-dir that compute nodes see and can write to at the same "
                         "path: the job left no word in this one";
    if (campaign->state == CAMPAIGN_CANCELLED)
        remedy = "probe again, and let it end";
    else if (job->start)
        remedy = "compute nodes do start the agent: see campaignctl logs " PROBE;
    else if (!job->scheduler_id || !*job->scheduler_id)
        remedy = "add what the site requires, as with --set slurm.account=NAME";
    else if (*output)
        remedy = "compute nodes see the work directory, but cannot start the agent in it: allow "
                 "programs there, and build campaignd for their processor and C library";
    return (struct diagnosis){"probe", CHECK_FAULT, message, remedy};
}

int get_probe(struct request *request, struct error *err)
{
    const struct campaign *campaign = &request->campaign;
    if (!string_equals(campaign->experiment, PROBE) || !campaign_has_ended(campaign->state))
        return error_set(err, ERROR_CONFLICT, "campaign %lld is not a probe that has ended",
                         (long long)campaign->id);
    AUTO_JOB struct job_row job = {0};
    store_job(request->store, campaign->id, store_last_job(request->store, campaign->id), &job);
    AUTO_FREE char *message = xformat("%s sees the work directory, and starts the agent from it",
                                      job.start && job.start->host ? job.start->host : "the node");
    struct diagnosis check = {"probe", CHECK_OK, message, NULL};
    if (campaign->state != CAMPAIGN_DONE)
        check = explain_failure(request, &job);
    return reply_checks(request, (struct diagnosis_list){.items = &check, .count = 1});
}
