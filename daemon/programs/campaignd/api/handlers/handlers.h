/* handlers.h - the handlers that the routes of api.c name, by their files. */
#pragma once

#include "api/http/request.h"

/* tokens.c */
int get_tokens(struct request *request, struct error *err);
int post_token(struct request *request, struct error *err);
int delete_token(struct request *request, struct error *err);
/* listeners.c */
int get_listeners(struct request *request, struct error *err);
int post_listener(struct request *request, struct error *err);
/* backup.c */
int post_backup(struct request *request, struct error *err);
/* doctor.c */
int post_doctor(struct request *request, struct error *err);
int post_probe(struct request *request, struct error *err);
int get_probe(struct request *request, struct error *err);
/* prune.c */
int post_prune(struct request *request, struct error *err);
int check_unpruned(struct request *request, int job, struct error *err);
/* submit.c */
int post_campaign(struct request *request, struct error *err);
int post_import(struct request *request, struct error *err);
/* campaigns.c */
int get_campaigns(struct request *request, struct error *err);
int get_campaign(struct request *request, struct error *err);
int get_jobs(struct request *request, struct error *err);
int reply_status(struct request *request, struct error *err);
/* metrics.c */
int get_metrics(struct request *request, struct error *err);
/* export.c */
int get_export(struct request *request, struct error *err);
/* events.c */
int get_events(struct request *request, struct error *err);
/* As the store's watcher, whose listener is the server. */
void events_on_change(void *listener, int64_t campaign);
/* control.c */
int post_command(struct request *request, struct error *err);
int post_retry(struct request *request, struct error *err);
int post_tags(struct request *request, struct error *err);
int delete_campaign(struct request *request, struct error *err);
/* results.c */
int get_results(struct request *request, struct error *err);
/* samples.c */
int get_samples(struct request *request, struct error *err);
/* report.c */
int get_report(struct request *request, struct error *err);
/* dashboard.c */
int get_dashboard(struct request *request, struct error *err);
int get_description(struct request *request, struct error *err);
int get_asset(struct request *request, struct error *err);
/* runs.c */
int get_identity(struct request *request, struct error *err);
int get_runs(struct request *request, struct error *err);
int get_run(struct request *request, struct error *err);
int post_exclusion(struct request *request, struct error *err);
/* outliers.c */
int get_outliers(struct request *request, struct error *err);
/* comparison.c */
int get_comparison(struct request *request, struct error *err);
/* history.c */
int get_history(struct request *request, struct error *err);
/* output.c */
int get_stream(struct request *request, struct error *err);
int get_logs(struct request *request, struct error *err);
/* profile.c */
int get_profile(struct request *request, struct error *err);
/* artifacts.c */
int get_artifacts(struct request *request, struct error *err);
int get_artifact(struct request *request, struct error *err);
/* experiments.c */
int get_experiments(struct request *request, struct error *err);
int get_experiment(struct request *request, struct error *err);
