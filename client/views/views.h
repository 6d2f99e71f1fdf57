/* views.h - from the API's replies, which openapi.json describes, to text. */
#pragma once

#include "views/words.h"

/* plan.c: what a submission would do. */
void view_plan(struct page *page, json_object *plan);

/* progress.c: how far a campaign has come, from its status. */

/* From 0 to 100. */
int progress_percent(json_object *status);
/* Why nothing runs; "" if something does, or no reason is known. The caller frees it. */
char *progress_obstacle(json_object *status);
/* The N of "building N of 6"; 0 while nothing is being built. */
size_t progress_builds_begun(json_object *status);
/* "9/14 runs, 1 failed, about 12 s left". The caller frees it. */
char *progress_summary(json_object *status);

/* For a terminal: a bar, and below it the obstacle. */
void view_progress_bar(struct page *page, json_object *status);
/* For a log: one line. */
void view_progress_line(struct page *page, json_object *status);
/* For an ended campaign: how it ended, and how long it took. */
void view_ending(struct page *page, json_object *status);

/* status.c: where a campaign stands. */

/* `now` is Unix time. Very many configurations are summarised, unless `in_full`. */
void view_status(struct page *page, json_object *status, double now, bool in_full);
/* The bar, the jobs and the configurations, within the page's rows. */
void view_watch(struct page *page, json_object *status, double now);

/* results.c: the answer of a campaign: medians, speed-up and efficiency, with their intervals. */

struct results_choice {
    bool every_metric;
    bool distributions;
    json_object *status; /* if not NULL, failures name their builds */
};

void view_results(struct page *page, json_object *results, struct results_choice choice);

/* runs.c: all runs, the odd ones, and the output of one. */

/* With a column for each of `metrics`. */
void view_runs(struct page *page, json_object *reply, const struct strings *metrics);
void view_outliers(struct page *page, json_object *reply);
void view_logs(struct page *page, json_object *reply);

/* reread.c: the reply to a reread, and those that a status or results tell of. */
void view_reread(struct page *page, json_object *reply);
void view_rereads(struct page *page, json_object *campaign, bool only_last);

/* comparison.c: verdicts on pairs of configurations, and what differed between their sides. */
void view_comparison(struct page *page, json_object *reply);
/* history.c: each configuration of an experiment over its campaigns. */
void view_history(struct page *page, json_object *reply);

/* profile.c: where the time goes. */

struct profile_choice {
    size_t functions;   /* how many to show */
    double least_share; /* of all the time, that one must have or have changed by */
    bool ranks, modules;
};

void view_profile(struct page *page, json_object *reply, struct profile_choice choice);
/* `results` are the campaign's, for the efficiency that its timed runs had. */
void view_profile_scaling(struct page *page, json_object *reply, json_object *results,
                          struct profile_choice choice);
void view_profile_diff(struct page *page, json_object *reply, struct profile_choice choice);

/* catalogue.c: the campaigns and experiments that the daemon holds. */

void view_campaigns(struct page *page, json_object *reply);
void view_experiments(struct page *page, json_object *reply);
/* Its revisions, and the definition of the latest. */
void view_experiment(struct page *page, json_object *experiment);

/* remarks.c: what there is to say about configurations, each thing said once. */

/* The warnings of a status, a plan or results, and those of its configurations. */
void view_warnings(struct page *page, json_object *reply);
/* The first line of the campaign's reason, in a status or in results. The caller frees it. */
char *reason_summary(json_object *reply);
/* All of it, if it has further lines. */
void view_reason(struct page *page, json_object *reply);
/* The causes of failures in a status or in results; a status adds the builds that failed. */
void view_failures(struct page *page, json_object *reply);
