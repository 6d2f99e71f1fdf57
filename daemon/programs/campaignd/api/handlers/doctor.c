/* doctor.c - have campaign-doctor check this machine, and try a compute node with a campaign. */
#include "api/handlers/handlers.h"

#include "api/handlers/submit.h"
#include "campaign/places.h"
#include "campaign/process.h"
#include "store/configurations.h"
#include "store/jobs.h"

#include <microhttpd.h>
#include <stdlib.h>
#include <string.h>

#define PROBE "doctor-probe"

/* Beyond the sum of its checks' own deadlines. */
enum { EXAMINATION_SECONDS = 300 };

struct consultation {
    json_object *order, *findings;
    struct error error;
};

static void consultation_free(void *state)
{
    struct consultation *consultation = state;
    json_object_put(consultation->order);
    json_object_put(consultation->findings);
    free(consultation);
}

static void consult(void *state)
{
    struct consultation *consultation = state;
    AUTO_FREE char *doctor = helper_path("campaign-doctor");
    struct process_request call = {.argv = (char *[]){doctor, NULL},
                                   .input = json_dump(consultation->order),
                                   .deadline = EXAMINATION_SECONDS};
    if (doctor)
        consultation->findings = process_ask(&call, NULL, &consultation->error);
    else
        error_set(&consultation->error, ERROR_SYSTEM,
                  "campaign-doctor is missing; install campaignd again");
}

static int reply_findings(struct request *request, json_object *findings)
{
    bool healthy = true;
    for (size_t i = 0; i < list_length(findings); i++)
        healthy = healthy && !string_equals(field_text(list_item(findings, i), "status"), "fault");
    json_object *reply = json_object_new_object();
    put_bool(reply, "healthy", healthy);
    put(reply, "checks", json_object_get(findings));
    return reply_json(request, MHD_HTTP_OK, reply);
}

static int reply_consultation(struct request *request, struct error *err)
{
    const struct consultation *consultation = request->state;
    if (consultation->findings)
        return reply_findings(request, consultation->findings);
    *err = consultation->error;
    return -1;
}

int post_doctor(struct request *request, struct error *err)
{
    AUTO_JSON json_object *body =
        request_object(request, (const char *const[]){"environment", NULL}, err);
    if (!body || submit_settle_environment(body, err) < 0)
        return -1;
    put_text(body, "state_directory", request->server->state_directory);
    put_text(body, "work_directory", request->engine->work_directory);
    struct consultation *consultation = request->state = xcalloc(1, sizeof *consultation);
    request->free_state = consultation_free;
    consultation->order = json_object_get(body);
    return request_defer_planning(request, consult, reply_consultation);
}

/* ---- The probe ---- */

int post_probe(struct request *request, struct error *err)
{
    AUTO_JSON json_object *body = request_object(
        request, (const char *const[]){"set", "environment", "umask", "stack_limit", NULL}, err);
    if (!body)
        return -1;
    put_text(body, "file", PROBE);
    put_text(body, "source",
             "{name: " PROBE ", command: [/bin/true], repetitions: 1, retries: 0,"
             " slurm: {time: 2m, exclusive: false}}");
    put_text(body, "directory", request->engine->work_directory);
    return submit_body(request, body, false, err);
}

static void explain_failure(struct request *request, const struct job_row *job,
                            json_object *finding)
{
    const struct campaign *campaign = &request->campaign;
    AUTO_CONFIGURATIONS struct configuration_rows rows =
        store_configurations(request->store, campaign->id);
    const char *output = rows.count && rows.items[0].error_output ? rows.items[0].error_output : "";
    const char *error = rows.count ? rows.items[0].error : NULL;
    const char *cause = job->reason ? job->reason : error ? error : "it was cancelled";
    AUTO_FREE char *message =
        xformat("the job did not succeed: %s%s%.600s", cause, *output ? ": " : "", output);
    const char *remedy = "choose a --work-dir that compute nodes see and can write to at the same "
                         "path: the job left no word in this one";
    if (campaign->state == CAMPAIGN_CANCELLED)
        remedy = "probe again, and let it end";
    else if (job->start_event)
        remedy = "compute nodes do start the agent: see campaignctl logs " PROBE;
    else if (!job->scheduler_id || !*job->scheduler_id)
        remedy = "add what the site requires, as with --set slurm.account=NAME";
    else if (*output)
        remedy = "compute nodes see the work directory, but cannot start the agent in it: allow "
                 "programs there, and build campaignd for their processor and C library";
    put_text(finding, "status", "fault");
    put_text(finding, "message", message);
    put_text(finding, "remedy", remedy);
}

int get_probe(struct request *request, struct error *err)
{
    const struct campaign *campaign = &request->campaign;
    if (!string_equals(campaign->experiment, PROBE) || !campaign_has_ended(campaign->state))
        return error_set(err, ERROR_CONFLICT, "campaign %lld is not a probe that has ended",
                         (long long)campaign->id);
    AUTO_JOB struct job_row job = {0};
    store_job(request->store, campaign->id, store_last_job(request->store, campaign->id), &job);
    AUTO_JSON json_object *findings = json_object_new_array();
    json_object *finding = list_add(findings, json_object_new_object());
    const char *host = field_text(job.start_event, "host");
    AUTO_FREE char *message = xformat("%s sees the work directory, and starts the agent from it",
                                      host ? host : "the node");
    put_text(finding, "name", "probe");
    put_text(finding, "status", "ok");
    put_text(finding, "message", message);
    put_text(finding, "remedy", NULL);
    if (campaign->state != CAMPAIGN_DONE)
        explain_failure(request, &job, finding);
    return reply_findings(request, findings);
}
