#include "schedulers/slurm/protocol.h"

#include "model/common.h"

#include <math.h>
#include <string.h>

const char *const fault_names[FAULT_COUNT] = {"none",     "refused",     "not-now",  "limit",
                                              "no-nodes", "unreachable", "uncertain"};
const char *const call_names[CALL_COUNT] = {"hello", "inventory", "test", "submit", "list", "kill"};

RECORD_TABLE(slurm_partition, SLURM_PARTITION)
RECORD_TABLE(slurm_node, SLURM_NODE)
RECORD_TABLE(slurm_reservation, SLURM_RESERVATION)
RECORD_TABLE(slurm_inventory, SLURM_INVENTORY)
RECORD_TABLE(slurm_job, SLURM_JOB)
RECORD_TABLE(slurm_call, SLURM_CALL)
RECORD_TABLE(slurm_reply, SLURM_REPLY)

const char *request_text(const struct resource_request *request, const char *key)
{
    struct named_text texts[] = {{"partition", request->partition},
                                 {"account", request->account},
                                 {"qos", request->qos},
                                 {"constraint", request->constraint},
                                 {"reservation", request->reservation},
                                 {"exclude", request->exclude}};
    return text_named((struct named_text_list){texts, .count = COUNT_OF(texts)}, key);
}

int request_minutes(const struct resource_request *request)
{
    return request->time > 0 ? (int)fmin(ceil(request->time / 60), INT32_MAX) : 0;
}

/* ---- What Slurm's errors mean for us, and for the user ---- */

static const struct slurm_verdict {
    const char *words;
    enum fault fault;
    const char *key;
    const char *advice;
} verdicts[] = {
#define VERDICT(code, words, fault, key, advice) {words, FAULT_##fault, key, advice},
#include "schedulers/slurm/verdicts.h"
};

enum error_kind fault_error_kind(enum fault fault)
{
    return fault == FAULT_REFUSED || fault == FAULT_NO_NODES ? ERROR_INVALID : ERROR_UNAVAILABLE;
}

/* Slurm has one error for all accounting limits, and names the limit apart. Those on the number
 * of jobs, such as QOSMaxSubmitJobPerUserLimit, pass. The others are on this job's own size. */
enum fault fault_judge_limit(const char *remarks)
{
    bool named =
        strstr(remarks, "QOS") || strstr(remarks, "Assoc") || strstr(remarks, "PerAccount");
    return named && !strstr(remarks, "Submit") ? FAULT_REFUSED : FAULT_NOT_NOW;
}

int fault_find(const char *text)
{
    for (size_t i = 0; i < COUNT_OF(verdicts); i++)
        if (strstr(text, verdicts[i].words))
            return (int)i;
    return -1;
}

enum fault fault_explain(int row, enum fault otherwise, const char *text,
                         const struct resource_request *request, struct error *err)
{
    struct slurm_verdict verdict =
        row < 0 ? (struct slurm_verdict){.fault = otherwise} : verdicts[row];
    enum error_kind kind = fault_error_kind(verdict.fault);
    if (verdict.key) {
        const char *value = request ? request_text(request, verdict.key) : NULL;
        AUTO_FREE char *quoted = value ? xformat("'%s'", value) : xstrdup("the job");
        error_record(err, kind, "slurm.%s: Slurm refuses %s: %s; %s", verdict.key, quoted, text,
                     verdict.advice);
    } else if (kind == ERROR_INVALID) {
        error_record(err, kind, "Slurm refuses the job: %s", text);
    } else if (verdict.fault == FAULT_LIMIT) {
        error_record(err, kind,
                     "the job is over a limit of its slurm.account or slurm.qos; "
                     "`sacctmgr show qos` lists the limits");
    } else if (verdict.fault == FAULT_NOT_NOW) {
        error_record(err, kind, "Slurm cannot do this now: %s",
                     verdict.advice ? verdict.advice : text);
    } else {
        error_record(err, kind, "Slurm does not answer: %s; %s", text,
                     verdict.advice ? verdict.advice : "see whether `squeue` works");
    }
    return verdict.fault;
}
