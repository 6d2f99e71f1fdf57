/* The pure decisions of the job loop. */
#include "unit.h"

#include "core/decisions/configuration.h"
#include "core/decisions/settle.h"
#include "core/plan/inherit.h"

#include <string.h>

static void three_failures_in_a_row_give_up(void **state)
{
    (void)state;
    struct rule rule = {.runs = 5};
    struct progress progress = {.attempt = 1};
    static const enum run_outcome outcomes[] = {RUN_FAILED, RUN_TIMEOUT,     RUN_OK,
                                                RUN_FAILED, RUN_INTERRUPTED, RUN_FAILED};
    for (size_t i = 0; i < COUNT_OF(outcomes); i++) {
        progress_add_run(&progress, RUN_TIMED, outcomes[i], 1);
        assert_int_equal(progress_judge(&progress, rule, NULL, 0), PROGRESS_OPEN);
    }
    assert_int_equal(progress.done, 1);
    assert_int_equal(progress.attempt, 4);
    progress_add_run(&progress, RUN_TIMED, RUN_TIMEOUT, 1);
    assert_int_equal(progress_judge(&progress, rule, NULL, 0), PROGRESS_GIVEN_UP);
}

static void the_next_look_is_expected(void **state)
{
    (void)state;
    struct rule adaptive = {.runs = 25, .precision = 0.02};
    assert_int_equal(progress_expected(&(struct progress){.done = 0}, adaptive), 7);
    assert_int_equal(progress_expected(&(struct progress){.done = 7}, adaptive), 11);
    assert_int_equal(progress_expected(&(struct progress){.done = 21}, adaptive), 25);
    assert_int_equal(progress_expected(&(struct progress){.done = 0}, (struct rule){.runs = 25}),
                     25);
}

static void the_end_of_a_job_is_judged(void **state)
{
    (void)state;
    static const struct {
        struct job_facts facts;
        enum job_state state;
        enum blame blame;
        bool pauses;
    } cases[] = {
        {{.started = true, .end_reason = END_FINISHED, .achieved = true},
         JOB_DONE,
         BLAME_NONE,
         false},
        {{.started = true, .end_reason = END_TIME, .achieved = true}, JOB_DONE, BLAME_NONE, false},
        {{.started = true, .end_reason = END_TIME}, JOB_DONE, BLAME_ALL, false},
        {{.started = true, .end_reason = END_FINISHED, .end_error = "setup failed"},
         JOB_FAILED,
         BLAME_NONE,
         false},
        {{.started = true, .end_reason = END_STOPPED, .stop = STOP_AFTER_RUN},
         JOB_DONE,
         BLAME_NONE,
         false},
        {{.started = true,
          .end_reason = END_SIGNAL,
          .stop = STOP_NOW,
          .cancelled_in_scheduler = true},
         JOB_CANCELLED,
         BLAME_NONE,
         false},
        {{.started = true, .end_reason = END_SIGNAL, .cancelled_in_scheduler = true},
         JOB_CANCELLED,
         BLAME_NONE,
         true},
        {{.withdrawn = true, .cancelled_in_scheduler = true}, JOB_CANCELLED, BLAME_NONE, false},
        {{.refusal = "no such account"}, JOB_FAILED, BLAME_FATAL, false},
        {{.scheduler_state = "FAILED"}, JOB_FAILED, BLAME_ALL, false},
        {{.started = true, .cut_a_run = true, .achieved = true}, JOB_FAILED, BLAME_SUSPECT, false},
        {{.started = true, .achieved = true}, JOB_FAILED, BLAME_NONE, false},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct settlement settlement = job_settlement(&cases[i].facts);
        assert_int_equal(settlement.state, cases[i].state);
        assert_int_equal(settlement.blame, cases[i].blame);
        assert_int_equal(settlement.pause_campaign, cases[i].pauses);
    }
}

static void a_campaign_ends_with_its_last_job(void **state)
{
    (void)state;
    assert_int_equal(campaign_state_for(CAMPAIGN_RUNNING, (struct workload){.active_jobs = 1}),
                     CAMPAIGN_RUNNING);
    assert_int_equal(campaign_state_for(CAMPAIGN_PAUSED, (struct workload){.open = 1}),
                     CAMPAIGN_PAUSED);
    assert_int_equal(campaign_state_for(CAMPAIGN_PAUSED, (struct workload){0}), CAMPAIGN_DONE);
    assert_int_equal(campaign_state_for(CAMPAIGN_RUNNING, (struct workload){.given_up = 1}),
                     CAMPAIGN_FAILED);
    assert_int_equal(campaign_state_for(CAMPAIGN_CANCELLED, (struct workload){0}),
                     CAMPAIGN_CANCELLED);
    assert_int_equal(campaign_job_room(CAMPAIGN_RUNNING, (struct workload){.active_jobs = 3}, 4),
                     1);
    assert_int_equal(campaign_job_room(CAMPAIGN_PAUSED, (struct workload){0}, 4), 0);
}

static void a_pattern_stops_a_campaign_once_its_jobs_have_ended(void **state)
{
    (void)state;
    struct workload workload = {.open = 5, .waiting = 4, .active_jobs = 1, .stopped = true};
    assert_int_equal(job_stop_for(CAMPAIGN_RUNNING, true, STOP_NONE), STOP_AFTER_RUN);
    assert_int_equal(campaign_job_room(CAMPAIGN_RUNNING, workload, 4), 0);
    assert_int_equal(campaign_state_for(CAMPAIGN_RUNNING, workload), CAMPAIGN_RUNNING);
    workload.active_jobs = 0;
    assert_int_equal(campaign_state_for(CAMPAIGN_RUNNING, workload), CAMPAIGN_FAILED);
    assert_int_equal(campaign_state_for(CAMPAIGN_CANCELLED, workload), CAMPAIGN_CANCELLED);
}

static void commands_move_only_where_they_may(void **state)
{
    (void)state;
    struct error err;
    enum campaign_state campaign = CAMPAIGN_RUNNING;
    assert_int_equal(campaign_obey(&campaign, COMMAND_PAUSE, &err), 0);
    assert_int_equal(job_stop_for(campaign, false, STOP_NONE), STOP_AFTER_RUN);
    assert_int_equal(campaign_obey(&campaign, COMMAND_CANCEL, &err), 0);
    assert_int_equal(campaign_obey(&campaign, COMMAND_RESUME, &err), -1);
    assert_non_null(strstr(err.message, "use retry"));
    assert_int_equal(campaign_obey(&campaign, COMMAND_RETRY, &err), 0);
    assert_int_equal(campaign, CAMPAIGN_QUEUED);
    assert_int_equal(job_stop_for(campaign, false, STOP_NOW), STOP_NOW);
    assert_int_equal(job_stop_for(campaign, false, STOP_AFTER_RUN), STOP_NONE);
}

static void extensions_only_add(void **state)
{
    (void)state;
    const struct rule adaptive = {.runs = 31, .precision = 0.02};
    const struct progress seven = {.done = 7};
    assert_int_equal(
        extension_apply((struct extension){.by = 3}, adaptive, &seven, PROGRESS_DONE).runs, 10);
    assert_int_equal(extension_apply((struct extension){.by = 3}, (struct rule){.runs = 20}, &seven,
                                     PROGRESS_OPEN)
                         .runs,
                     23);
    assert_int_equal(
        extension_apply((struct extension){.repetitions = 5}, adaptive, &seven, PROGRESS_DONE).runs,
        31);
    struct rule finer = extension_apply((struct extension){.precision = 0.01},
                                        (struct rule){.runs = 7}, &seven, PROGRESS_DONE);
    assert_int_equal(finer.runs, 31);
    assert_true(finer.precision == 0.01);
}

static void a_parent_job_is_not_inherited(void **state)
{
    (void)state;
    struct named_text variables[] = {{"PATH", "/bin"},           {"SLURM_CONF", "/c"},
                                     {"SLURM_CPU_BIND", "x"},    {"SLURM_JOB_ID", "1"},
                                     {"SLURM_MPI_TYPE", "pmi2"}, {"PMIX_RANK", "0"},
                                     {"PMIX_MCA_gds", "hash"},   {"NOTIFY_SOCKET", "/n"}};
    AUTO_STRINGS struct strings environment = {0};
    inherit_environment((struct named_text_list){variables, .count = COUNT_OF(variables)},
                        &environment);
    AUTO_FREE char *joined = strings_join(&environment, " ");
    assert_string_equal(joined, "PATH=/bin SLURM_CONF=/c PMIX_MCA_gds=hash");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(three_failures_in_a_row_give_up),
        cmocka_unit_test(the_next_look_is_expected),
        cmocka_unit_test(the_end_of_a_job_is_judged),
        cmocka_unit_test(a_campaign_ends_with_its_last_job),
        cmocka_unit_test(a_pattern_stops_a_campaign_once_its_jobs_have_ended),
        cmocka_unit_test(commands_move_only_where_they_may),
        cmocka_unit_test(extensions_only_add),
        cmocka_unit_test(a_parent_job_is_not_inherited),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
