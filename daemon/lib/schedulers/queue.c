#include "schedulers/queue.h"

#include "campaign/text.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char script_suffix[] = ".campaign-job";

char *queue_script_name(const char *key)
{
    return xformat("%s%s", key, script_suffix);
}

char *queue_key(const char *command, const char *comment)
{
    /* Some releases show the script's arguments after its path. */
    const char *end = command ? strstr(command, script_suffix) : NULL;
    while (end && end[strlen(script_suffix)] != ' ' && end[strlen(script_suffix)] != '\0')
        end = strstr(end + 1, script_suffix);
    if (!end)
        return xstrdup(comment);
    const char *start = end;
    while (start > command && start[-1] != '/')
        start--;
    return xstrndup(start, (size_t)(end - start));
}

static const struct {
    const char *word;
    enum job_presence presence;
} states[] = {
    {"PENDING", PRESENCE_PENDING},      {"CONFIGURING", PRESENCE_PENDING},
    {"EXPEDITING", PRESENCE_PENDING},   {"POWER_UP_NODE", PRESENCE_PENDING},
    {"REQUEUED", PRESENCE_PENDING},     {"REQUEUE_FED", PRESENCE_PENDING},
    {"REQUEUE_HOLD", PRESENCE_PENDING}, {"RESV_DEL_HOLD", PRESENCE_PENDING},
    {"SPECIAL_EXIT", PRESENCE_PENDING}, {"RUNNING", PRESENCE_RUNNING},
    {"COMPLETING", PRESENCE_RUNNING},   {"RESIZING", PRESENCE_RUNNING},
    {"SIGNALING", PRESENCE_RUNNING},    {"STAGE_OUT", PRESENCE_RUNNING},
    {"STOPPED", PRESENCE_RUNNING},      {"SUSPENDED", PRESENCE_RUNNING},
    {"BOOT_FAIL", PRESENCE_ENDED},      {"CANCELLED", PRESENCE_ENDED},
    {"COMPLETED", PRESENCE_ENDED},      {"DEADLINE", PRESENCE_ENDED},
    {"FAILED", PRESENCE_ENDED},         {"NODE_FAIL", PRESENCE_ENDED},
    {"OUT_OF_MEMORY", PRESENCE_ENDED},  {"PREEMPTED", PRESENCE_ENDED},
    {"REVOKED", PRESENCE_ENDED},        {"TIMEOUT", PRESENCE_ENDED},
};

/* Slurm itself counts every base state after SUSPENDED as final, so a new one is too. */
static enum job_presence presence_of(const char *word)
{
    for (size_t i = 0; i < COUNT_OF(states); i++)
        if (string_equals(word, states[i].word))
            return states[i].presence;
    return PRESENCE_ENDED;
}

static const char *text_or_empty(json_object *record, const char *name)
{
    const char *text = field_text(record, name);
    return text ? text : "";
}

static void adopt(struct job_status *job, json_object *record)
{
    const char *state = text_or_empty(record, "state");
    job->presence = presence_of(state);
    job->cancelled = string_equals(state, "CANCELLED");
    snprintf(job->id, sizeof job->id, "%s", text_or_empty(record, "id"));
    snprintf(job->state, sizeof job->state, "%s", state);
    if (job->presence == PRESENCE_PENDING) {
        snprintf(job->reason, sizeof job->reason, "%s", text_or_empty(record, "reason"));
        job->expected_start = field_number(record, "start");
    }
}

struct entry {
    const char *key;
    json_object *record;
};

static int liveliness(json_object *record)
{
    static const int order[] = {
        [PRESENCE_PENDING] = 1, [PRESENCE_RUNNING] = 2, [PRESENCE_ENDED] = 0};
    return order[presence_of(field_text(record, "state"))];
}

static int by_key_then_liveliest(const void *left, const void *right)
{
    const struct entry *a = left;
    const struct entry *b = right;
    int order = strcmp(a->key, b->key);
    return order ? order : liveliness(b->record) - liveliness(a->record);
}

static size_t first_not_before(const struct entry *entries, size_t count, const char *key)
{
    size_t low = 0;
    for (size_t high = count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (strcmp(entries[middle].key, key) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static void match_one(const struct entry *entries, size_t count, struct job_status *job)
{
    job->presence = PRESENCE_ABSENT;
    job->cancelled = false;
    job->state[0] = job->reason[0] = '\0';
    job->expected_start = NAN;
    for (size_t i = first_not_before(entries, count, job->key);
         i < count && string_equals(entries[i].key, job->key); i++) {
        if (!job->id[0] || string_equals(job->id, field_text(entries[i].record, "id"))) {
            adopt(job, entries[i].record);
            return;
        }
    }
}

void queue_match(json_object *listing, struct job_status *jobs, size_t count)
{
    size_t listed = list_length(listing);
    AUTO_FREE struct entry *entries = xcalloc(listed, sizeof *entries);
    for (size_t i = 0; i < listed; i++) {
        entries[i].record = list_item(listing, i);
        entries[i].key = text_or_empty(entries[i].record, "key");
    }
    qsort(entries, listed, sizeof *entries, by_key_then_liveliest);
    for (size_t i = 0; i < count; i++)
        match_one(entries, listed, &jobs[i]);
}
