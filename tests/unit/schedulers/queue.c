/* Finding jobs in a listing of the queue. */
#include "unit.h"

#include "schedulers/slurm/output.h"

#include <math.h>
#include <stdio.h>

static struct arena arena;

static void list_job(struct slurm_job_list *listing, const char *key, const char *id,
                     const char *word)
{
    *APPEND(&arena, listing) = (struct slurm_job){key, id, word, "Priority", 1000};
}

static void every_state_has_a_meaning(void **state)
{
    (void)state;
    static const struct {
        const char *word;
        enum job_presence presence;
        bool cancelled;
    } cases[] = {
        {"PENDING", PRESENCE_PENDING, false},     {"CONFIGURING", PRESENCE_PENDING, false},
        {"RUNNING", PRESENCE_RUNNING, false},     {"SUSPENDED", PRESENCE_RUNNING, false},
        {"COMPLETING", PRESENCE_RUNNING, false},  {"COMPLETED", PRESENCE_ENDED, false},
        {"OUT_OF_MEMORY", PRESENCE_ENDED, false}, {"PREEMPTED", PRESENCE_ENDED, false},
        {"CANCELLED", PRESENCE_ENDED, true},      {"STATE_12", PRESENCE_ENDED, false},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct slurm_job_list listing = {0};
        list_job(&listing, "ours", "7", cases[i].word);
        struct job_status job = {.key = "ours", .id = "7", .reason = "stale"};
        queue_match(listing, &job, 1);
        bool pending = cases[i].presence == PRESENCE_PENDING;
        assert_int_equal(job.presence, cases[i].presence);
        assert_int_equal(job.cancelled, cases[i].cancelled);
        assert_string_equal(job.state, cases[i].word);
        assert_string_equal(job.reason, pending ? "Priority" : "");
        assert_true(pending ? job.expected_start == 1000 : isnan(job.expected_start));
    }
}

static void key_and_id_match_together(void **state)
{
    (void)state;
    struct slurm_job_list listing = {0};
    list_job(&listing, "twice", "1", "COMPLETED");
    list_job(&listing, "twice", "2", "RUNNING");
    list_job(&listing, "twice", "3", "PENDING");
    list_job(&listing, "stranger", "4", "RUNNING");
    list_job(&listing, NULL, "5", "RUNNING");
    struct job_status jobs[] = {
        {.key = "twice"}, {.key = "twice", .id = "1"}, {.key = "lost", .id = "4"}, {.key = "zz"}};
    queue_match(listing, jobs, COUNT_OF(jobs));
    assert_string_equal(jobs[0].id, "2");
    assert_int_equal(jobs[1].presence, PRESENCE_ENDED);
    assert_int_equal(jobs[2].presence, PRESENCE_ABSENT);
    assert_string_equal(jobs[2].id, "4");
    assert_int_equal(jobs[3].presence, PRESENCE_ABSENT);

    queue_match((struct slurm_job_list){0}, jobs, 1);
    assert_int_equal(jobs[0].presence, PRESENCE_ABSENT);
}

static void finds_each_of_many(void **state)
{
    (void)state;
    enum { COUNT = 20000 };
    static char keys[COUNT][16];
    struct slurm_job_list listing = {0};
    AUTO_FREE struct job_status *jobs = xcalloc(COUNT, sizeof *jobs);
    for (int i = 0; i < COUNT; i++) {
        snprintf(keys[i], sizeof keys[i], "%d", i);
        list_job(&listing, keys[i], keys[i], "RUNNING");
        jobs[COUNT - 1 - i].key = keys[i];
    }
    queue_match(listing, jobs, COUNT);
    for (int i = 0; i < COUNT; i++)
        assert_string_equal(jobs[i].id, jobs[i].key);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_state_has_a_meaning),
        cmocka_unit_test(key_and_id_match_together),
        cmocka_unit_test(finds_each_of_many),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
