/* routes.h - each route of the API: its method, path, handler and the scope that it needs.
 * A part in braces matches anything and becomes an argument; {id} names a campaign.
 * The build fails unless schema/openapi.yaml describes exactly these routes. */
#pragma once

#define ROUTES(R)                                                                                  \
    R(GET, "/", get_dashboard, PUBLIC)                                                             \
    R(GET, "/assets/{file}", get_asset, PUBLIC)                                                    \
    R(GET, "/v1/health", get_health, READ)                                                         \
    R(GET, "/v1/openapi.json", get_description, READ)                                              \
    R(GET, "/metrics", get_metrics, READ)                                                          \
    R(GET, "/v1/tokens", get_tokens, OWNER)                                                        \
    R(POST, "/v1/tokens", post_token, OWNER)                                                       \
    R(DELETE, "/v1/tokens/{token}", delete_token, OWNER)                                           \
    R(GET, "/v1/listeners", get_listeners, OWNER)                                                  \
    R(POST, "/v1/listeners", post_listener, OWNER)                                                 \
    R(POST, "/v1/backups", post_backup, OWNER)                                                     \
    R(POST, "/v1/doctor", post_doctor, WRITE)                                                      \
    R(POST, "/v1/doctor/probes", post_probe, WRITE)                                                \
    R(GET, "/v1/doctor/probes/{id}", get_probe, READ)                                              \
    R(POST, "/v1/prune", post_prune, WRITE)                                                        \
    R(GET, "/v1/campaigns", get_campaigns, READ)                                                   \
    R(POST, "/v1/campaigns", post_submission, WRITE)                                               \
    R(GET, "/v1/campaigns/{id}", get_campaign, READ)                                               \
    R(DELETE, "/v1/campaigns/{id}", delete_campaign, WRITE)                                        \
    R(POST, "/v1/campaigns/{id}/cancel", post_command, WRITE)                                      \
    R(POST, "/v1/campaigns/{id}/pause", post_command, WRITE)                                       \
    R(POST, "/v1/campaigns/{id}/resume", post_command, WRITE)                                      \
    R(POST, "/v1/campaigns/{id}/extend", post_extension, WRITE)                                    \
    R(POST, "/v1/campaigns/{id}/retry", post_retry, WRITE)                                         \
    R(POST, "/v1/campaigns/{id}/reread", post_reread, WRITE)                                       \
    R(POST, "/v1/campaigns/{id}/tags", post_tags, WRITE)                                           \
    R(GET, "/v1/campaigns/{id}/results", get_results, READ)                                        \
    R(GET, "/v1/campaigns/{id}/samples", get_samples, READ)                                        \
    R(GET, "/v1/campaigns/{id}/report", get_report, READ)                                          \
    R(GET, "/v1/campaigns/{id}/runs", get_runs, READ)                                              \
    R(GET, "/v1/campaigns/{id}/runs/{run}", get_run, READ)                                         \
    R(GET, "/v1/campaigns/{id}/runs/{run}/identity", get_identity, READ)                           \
    R(GET, "/v1/campaigns/{id}/runs/{run}/stdout", get_stream, READ)                               \
    R(GET, "/v1/campaigns/{id}/runs/{run}/stderr", get_stream, READ)                               \
    R(POST, "/v1/campaigns/{id}/runs/{run}/exclude", post_exclusion, WRITE)                        \
    R(POST, "/v1/campaigns/{id}/runs/{run}/include", post_exclusion, WRITE)                        \
    R(GET, "/v1/campaigns/{id}/logs", get_logs, READ)                                              \
    R(GET, "/v1/campaigns/{id}/outliers", get_outliers, READ)                                      \
    R(GET, "/v1/campaigns/{id}/comparison", get_comparison, READ)                                  \
    R(GET, "/v1/campaigns/{id}/profile", get_profile, READ)                                        \
    R(GET, "/v1/campaigns/{id}/artifacts", get_artifacts, READ)                                    \
    /* A profiler's copies of the stack hold the program's environment. */                         \
    R(GET, "/v1/campaigns/{id}/artifacts/{run}", get_artifact, WRITE)                              \
    R(GET, "/v1/campaigns/{id}/jobs", get_jobs, READ)                                              \
    R(GET, "/v1/campaigns/{id}/export", get_export, READ)                                          \
    R(GET, "/v1/campaigns/{id}/events", get_events, READ)                                          \
    R(GET, "/v1/events", get_events, READ)                                                         \
    R(POST, "/v1/imports", post_submission, WRITE)                                                 \
    R(GET, "/v1/presets", get_presets, READ)                                                       \
    R(GET, "/v1/presets/{name}", get_presets, READ)                                                \
    R(GET, "/v1/experiments", get_experiments, READ)                                               \
    R(GET, "/v1/experiments/{name}", get_experiment, READ)                                         \
    R(GET, "/v1/experiments/{name}/history", get_history, READ)
