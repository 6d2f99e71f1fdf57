# What the API's description says beyond the routes (campaignd/api/handlers/routes.h) and the
# tables of fields (daemon/lib/model). openapi.c puts the three together.
#
# Wherever a schema belongs, a word may stand for it: a JSON type, one of the names under
# `schemas`, a record, or a record's field as RECORD.MEMBER.

info:
  title: campaignd
  version: "1"
  description: >-
    See api.md for a guide. Durations are seconds, moments are Unix time and memory is bytes. What
    is undefined is null. Later releases may add fields and values. Each operation's x-scope is the
    least that a caller needs: public, a read or write token, or owner, which is the Unix socket
    alone. The socket takes no token.

# The published names, which generated clients give their types. All else is written in place.
schemas:
  Problem: problem
  Warning: warning
  Estimate: estimate
  Parameters: spec.parameters
  Definition:
    type: object
    description: >-
      A campaign file: see campaign.schema.json. In replies, shorthands are written out and every
      value is a string.
  Health: health
  Token: token_row
  Listener: listener
  Checks: checks_reply
  Pruning: prune_reply
  Submission: submission
  Rule: rule
  JobRequest: resource_request
  PastResult: past_result
  Plan: dry_run
  Import: import_reply
  CampaignState: campaign_summary.state
  Scheduler: {type: string} # openapi.c lists them
  Campaign: campaign_summary
  Status: campaign_status
  RunKind: run_reply.kind
  Outcome: run_reply.outcome
  Job: job_reply
  Metrics: heading.metrics
  Identity: identity_reply
  Run: run_reply
  Output: log_tail
  Logs: logs
  Experiment: experiment
  Exclusion: exclusion
  Summary: metric_summary
  SlowNode: slow_node
  Configuration: configuration_result
  ScalePoint: scale_point
  Advice: advice
  Race: race_result
  Heading: heading
  Results: results
  Export: export_reply
  Samples: sample_page
  Usage: resource_use
  Outliers: outliers_reply
  Comparison: comparison_reply
  ComparedCampaign: campaign_mark
  ComparedConfiguration: named_figure
  Difference: difference
  Offset: allowance
  History: history
  Profile: profile_reply
  Profiled: profile_outline
  ProfileFunctions: profile_functions
  ProfileScaling: profile_scaling
  ProfileDiff: profile_diff
  ProfileStacks: profile_stacks
  Range: over_runs
  Cost: profile_cost
  Change: cost_change

# The schemas of fields whose rows do not tell all.
fields:
  # Text and JSON of a known form.
  campaign_summary.scheduler: Scheduler
  dry_run.scheduler: Scheduler
  submission.definition: Definition
  import_reply.definition: Definition
  revision.definition: Definition
  submission.mode: {type: string, enum: [stability, scalability, weak, compare, profile]}
  token_body.scope: {type: string, enum: [read, write], nullable: false}
  logs.outcome: {type: string, enum: [ok, failed, timeout, interrupted, running]}
  profiled.ranks: integer
  profiled.scale: integer
  # Only some values of an enumeration.
  identity_file.role: {type: string, enum: [program, script, library, input, fingerprint, source]}
  history_point.change: {type: string, enum: [faster, slower, failing]}
  profile_reply.view: {type: string, enum: [functions, scaling, diff, stacks]}
  # Never null here.
  one_number.value: {type: number, nullable: false}
  named_text.value: {type: string, nullable: false}
  exclude_body.reason: {type: string, nullable: false}
  past_result.source: {type: string, nullable: false}
  profile_outline.tool: {type: string, nullable: false}
  scale_point.scale: {type: integer, nullable: false}
  # Null after all.
  configuration_samples.deviations: {type: array, items: {type: number, nullable: true}}
  profiled.variant: {type: string, nullable: true}
  warning.configuration: {type: string, nullable: true}

# Those that several operations take, and those in paths. A parameter is a string in the query,
# unless it says otherwise. The daemon refuses any that an operation does not list.
parameters:
  id:
    name: id
    in: path
    description: A number, last, an experiment's name, NAME@previous, NAME@7d or NAME@TAG.
  run: {name: run, in: path, schema: integer}
  name: {name: name, in: path, description: An experiment's.}
  limit: {name: limit, schema: {type: integer, minimum: 1, maximum: 1000, default: 100}}
  cursor: {name: cursor, description: The next of the page before.}
  configuration:
    name: configuration
    description: "Only these: a name, a key or some terms of one, such as gcc,ranks=8."
  metric: {name: metric, description: By default the primary one.}
  offset: {name: offset, schema: {type: integer, minimum: 0, default: 0}}
  lastEventId: {name: Last-Event-ID, in: header, description: Resumes after this event.}
  token: {name: token, in: path, description: Its id., schema: integer}
  file: {name: file, in: path}
  directory:
    name: directory
    description: Where relative paths start. A file that is the body runs in a scratch one without it.
  set: {name: set, description: "Overrides, as KEY=VALUE.", schema: {type: array, items: string}}
  source_file: {name: file, description: "The file's name, for messages and for its experiment."}
  program: {name: program}
  mode: {name: mode}
  map_paths: {name: map_paths, schema: {type: array, items: string}}

responses:
  NotModified:
    description: The ETag in If-None-Match is still that of the reply.
  Problem:
    description: >-
      400: a wrong request or definition. 401: no valid token. 403: too narrow a scope, another user
      or a foreign origin. 404: no such thing. 409: not possible in this state. 413: too large a
      body. 500: a fault of the daemon. 503: it is at a limit, or something that it needs does not
      answer; try again.
    application/problem+json: Problem

# A response is the schema of its JSON, or else has one for each media type. A GET may also be
# answered with 304, unless it `streams`.
operations:
  GET /v1/campaigns:
    operationId: listCampaigns
    summary: List campaigns, newest first
    parameters:
      - {name: experiment}
      - {name: state, schema: CampaignState}
      - {name: tag}
      - name: since
        description: >-
          Submitted then or later. A Unix time, an age such as 7d, or a date such as 2026-03-01 or
          2026-03-01T14:30, which is in the daemon's time zone unless Z or an offset follows.
      - {name: until, description: "Submitted then or earlier; as since."}
      - name: search
        description: Its number, or part of its experiment's name or of a tag, in any case.
      - limit
      - cursor
    responses: {200: campaign_page}
  POST /v1/campaigns:
    operationId: submit
    summary: Submit a campaign, or plan one
    description: >-
      The body is a Submission, or else the campaign file itself, whatever its Content-Type. The
      query gives the Submission's fields of the same names.
    parameters:
      - {name: Idempotency-Key, in: header, description: Makes it safe to send again.}
      - directory
      - {name: dry_run, schema: boolean}
      - set
      - source_file
      - program
      - mode
      - map_paths
      - {name: against}
    body: Submission
    file_as_body: true
    responses:
      201: {description: Submitted, application/json: Status}
      200:
        description: "The plan of a dry run, or the campaign that this key made before"
        application/json: {anyOf: [Plan, Status]}
  POST /v1/imports:
    operationId: import
    summary: Translate another tool's file into a campaign file
    description: >-
      Stores and runs nothing. What this machine lacks is a warning with the code missing. The body
      may be the file itself, as for a submission.
    parameters: [directory, set, source_file, program, mode, map_paths]
    body: Submission
    file_as_body: true
    responses: {200: Import}
  GET /v1/campaigns/{id}:
    operationId: getStatus
    summary: A campaign's status
    parameters:
      - name: wait
        description: Holds the reply until it has ended, for so many seconds and at most 60.
        schema: {type: number, minimum: 0}
    responses: {200: Status}
  DELETE /v1/campaigns/{id}:
    operationId: deleteCampaign
    summary: Remove an ended campaign and its files
    responses: {200: deletion}
  POST /v1/campaigns/{id}/cancel:
    operationId: cancel
    summary: Stop it, and keep the runs so far
    responses: {200: Status}
  POST /v1/campaigns/{id}/pause:
    operationId: pause
    summary: Finish the runs in progress, and release its allocations
    responses: {200: Status}
  POST /v1/campaigns/{id}/resume:
    operationId: resume
    summary: Go on after a pause
    responses: {200: Status}
  POST /v1/campaigns/{id}/retry:
    operationId: retry
    summary: Reopen what failed or was cancelled
    body: retry_body
    responses: {200: Status}
  POST /v1/campaigns/{id}/extend:
    operationId: extend
    summary: Ask for more runs or further values, or raise the budget
    body: extend_body
    responses: {200: Status}
  POST /v1/campaigns/{id}/reread:
    operationId: reread
    summary: Read the stored output again, with other metrics, primary or expect
    body: reread_body
    responses: {200: reread_reply}
  POST /v1/campaigns/{id}/tags:
    operationId: tag
    summary: Add and remove tags
    body: tags_body
    responses: {200: Status}
  GET /v1/campaigns/{id}/jobs:
    operationId: listJobs
    summary: List its jobs, oldest first
    parameters: [limit, cursor]
    responses: {200: job_page}
  GET /v1/events:
    operationId: followAll
    summary: Follow all campaigns
    description: >-
      Server-sent events, whose data is one line of JSON. resync, with a reason of new, expired or
      restarted: fetch again what you show. campaign, with a Campaign: it is new or has changed.
      deleted, with its id.
    parameters: [lastEventId]
    streams: true
    responses: {200: {text/event-stream: string}}
  GET /v1/campaigns/{id}/events:
    operationId: follow
    summary: Follow one campaign
    description: As /v1/events. Each resync is followed by a campaign, and deleted ends the stream.
    parameters: [lastEventId]
    streams: true
    responses: {200: {text/event-stream: string}}
  GET /v1/campaigns/{id}/results:
    operationId: getResults
    summary: Medians, speed-up and efficiency, with their intervals
    parameters:
      - configuration
      - name: metric
        description: >-
          What speed-ups, ranks, advice and the finding are about, in place of the primary metric.
          A family has none of the first three, and gets its tables in full.
      - name: members
        description: Gives every family in full, in its tables and in each configuration's metrics.
        schema: {type: string, enum: [all]}
      - name: efficiency
        description: What largest_efficient keeps.
        schema: {type: number, minimum: 0, maximum: 1, default: 0.7}
    responses: {200: Results}
  GET /v1/campaigns/{id}/samples:
    operationId: getSamples
    summary: One metric of every run that enters the figures
    description: A page ends with the configuration that takes it past 50,000 samples.
    parameters: [configuration, metric, cursor]
    responses: {200: Samples}
  GET /v1/campaigns/{id}/outliers:
    operationId: getOutliers
    summary: Runs that lie far from their median
    parameters: [configuration, metric]
    responses: {200: Outliers}
  GET /v1/campaigns/{id}/comparison:
    operationId: compare
    summary: Compare it with another campaign, or its configurations with each other
    description: It is a 400 if the sides have no configuration in common, or are the same.
    parameters:
      - name: base
        description: >-
          A campaign. Without it, each configuration is compared with its planned reference.
      - configuration
      - {name: base_configuration}
      - metric
      - name: threshold
        description: By default that of the campaign's goal, or 0.02.
        schema: {type: number, minimum: 0, maximum: 1}
    responses: {200: Comparison}
  GET /v1/campaigns/{id}/runs:
    operationId: listRuns
    summary: List its runs, oldest first
    parameters:
      - configuration
      - {name: kind, schema: RunKind}
      - {name: outcome, schema: Outcome}
      - limit
      - cursor
    responses: {200: run_page}
  GET /v1/campaigns/{id}/runs/{run}:
    operationId: getRun
    summary: One run
    responses: {200: Run}
  GET /v1/campaigns/{id}/runs/{run}/identity:
    operationId: getIdentity
    summary: All that a run executed and is known to have read
    responses: {200: Identity}
  GET /v1/campaigns/{id}/runs/{run}/stdout:
    operationId: getStdout
    summary: At most 4 MiB of its output; an empty reply is the end
    parameters: [offset]
    responses: {200: {application/octet-stream: {type: string, format: binary}}}
  GET /v1/campaigns/{id}/runs/{run}/stderr:
    operationId: getStderr
    summary: The same of its error output
    parameters: [offset]
    responses: {200: {application/octet-stream: {type: string, format: binary}}}
  POST /v1/campaigns/{id}/runs/{run}/exclude:
    operationId: exclude
    summary: Leave a successful timed run out of the figures
    body: exclude_body
    responses: {200: Run}
  POST /v1/campaigns/{id}/runs/{run}/include:
    operationId: include
    summary: Take that back
    responses: {200: Run}
  GET /v1/campaigns/{id}/logs:
    operationId: getLogs
    summary: The end of a run's output, or of a job's or a build's log
    description: >-
      With no parameter: the run or build in progress, else a failed build, else the latest failure
      of a failed configuration, else the latest run, else the latest job's log.
    parameters:
      - {name: run, schema: integer}
      - {name: job, schema: integer}
      - {name: build, schema: integer}
    responses: {200: Logs}
  GET /v1/campaigns/{id}/profile:
    operationId: getProfile
    summary: Where the time goes
    description: A page has at most 32 configurations. A campaign that was not profiled is a 404.
    parameters:
      - name: view
        description: folded is the stacks as text, in microseconds, and is not paged.
        schema: {type: string, enum: [functions, scaling, diff, stacks, folded], default: functions}
      - configuration
      - name: functions
        description: Ignores the definition's filter and function_threshold.
        schema: {type: string, enum: [all]}
      - name: base
        description: "For diff: the campaign that this one is held against; by default itself."
      - name: base_configuration
        description: >-
          Configurations are paired by their keys, unless this names one or each side has only one.
      - limit
      - cursor
    responses: {200: {application/json: Profile, text/plain: string}}
  GET /v1/campaigns/{id}/artifacts:
    operationId: listArtifacts
    summary: List the raw files of its profiled runs
    description: The limit counts runs.
    parameters: [configuration, {name: run, schema: integer}, limit, cursor]
    responses: {200: artifact_page}
  GET /v1/campaigns/{id}/artifacts/{run}:
    operationId: getArtifact
    summary: Download one of them
    description: >-
      Raw files may hold the job's environment, so a read token does not get them. A name that leads
      out of the run's directory is a 400, and a link a 409.
    parameters: [{name: name, required: true}]
    streams: true
    responses: {200: {application/octet-stream: {type: string, format: binary}}}
  GET /v1/campaigns/{id}/export:
    operationId: export
    summary: Summaries or runs for other tools, or the file that repeats it
    description: See exporting.md.
    parameters:
      - name: format
        schema: {type: string, enum: [csv, json, markdown, extrap, yaml], default: csv}
      - {name: rows, schema: {type: string, enum: [summaries, runs], default: summaries}}
      - configuration
      - {name: metric, description: Only this one.}
      - name: guard
        description: With false, CSV has no ' before text that a spreadsheet would take for a formula.
        schema: boolean
    responses:
      200:
        application/json: Export
        text/csv: string
        text/markdown: string
        application/x-ndjson: string
        application/yaml: string
  GET /v1/campaigns/{id}/report:
    operationId: getReport
    summary: One HTML file with its charts, method and provenance
    responses: {200: {text/html: string}}
  GET /v1/presets:
    operationId: listPresets
    summary: List the presets, your own first
    responses: {200: preset_catalogue}
  GET /v1/presets/{name}:
    operationId: getPreset
    summary: A preset, by its name or an alias
    responses: {200: preset}
  GET /v1/experiments:
    operationId: listExperiments
    summary: List experiments by name
    parameters: [limit, cursor]
    responses: {200: experiment_page}
  GET /v1/experiments/{name}:
    operationId: getExperiment
    summary: An experiment with its revisions
    responses: {200: experiment_reply}
  GET /v1/experiments/{name}/history:
    operationId: getHistory
    summary: Its medians from campaign to campaign, and where they changed
    parameters:
      - configuration
      - metric
      - {name: threshold, schema: {type: number, minimum: 0, maximum: 1}}
      - name: limit
        description: The latest campaigns; fewer if they are very large.
        schema: {type: integer, minimum: 1, maximum: 1000, default: 20}
      - cursor
    responses: {200: History}
  GET /v1/health:
    operationId: getHealth
    summary: Whether the daemon can do its work
    responses: {200: Health}
  GET /metrics:
    operationId: getMetrics
    summary: For Prometheus
    description: See monitoring.md.
    parameters: [{name: experiment, description: Only this one's results.}]
    responses: {200: {text/plain: string}}
  POST /v1/doctor:
    operationId: examine
    summary: Check this machine
    body: doctor_body
    responses: {200: Checks}
  POST /v1/doctor/probes:
    operationId: probe
    summary: Submit a campaign that tries a compute node
    body: probe_body
    responses: {201: {description: Submitted, application/json: Status}}
  GET /v1/doctor/probes/{id}:
    operationId: getProbe
    summary: What a probe that has ended found
    responses: {200: Checks}
  POST /v1/prune:
    operationId: prune
    summary: Remove ended campaigns' logs and artifacts
    body: prune_body
    responses: {200: Pruning}
  POST /v1/backups:
    operationId: backUp
    summary: Write a backup of the database
    body: backup_body
    responses: {201: {description: Written, application/json: backup_reply}}
  GET /v1/tokens:
    operationId: listTokens
    summary: List tokens
    responses: {200: tokens_reply}
  POST /v1/tokens:
    operationId: createToken
    summary: Make a token
    body: token_body
    responses: {201: {description: Made, application/json: new_token}}
  DELETE /v1/tokens/{token}:
    operationId: revokeToken
    summary: Revoke a token
    responses: {200: revocation}
  GET /v1/listeners:
    operationId: listListeners
    summary: Where the daemon listens on TCP
    responses: {200: listeners_reply}
  POST /v1/listeners:
    operationId: listen
    summary: Listen on 127.0.0.1 until the daemon stops
    body: listener_body
    responses:
      201: {description: Listening, application/json: Listener}
      200: {description: It did already, application/json: Listener}
  GET /v1/openapi.json:
    operationId: getDescription
    summary: This description
    responses: {200: object}
  GET /:
    operationId: getDashboard
    summary: The web page
    responses: {200: {text/html: string}}
  GET /assets/{file}:
    operationId: getAsset
    summary: One of its files
    responses: {200: {text/javascript: string, text/css: string, image/svg+xml: string}}
