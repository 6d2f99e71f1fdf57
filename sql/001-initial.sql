-- Format 1, of release 1.0.0. A released file never changes: add the next one beside it.
-- Times are seconds, moments are Unix time. Columns marked JSON hold one JSON value.

CREATE TABLE experiments (
    id            INTEGER PRIMARY KEY,
    name          TEXT NOT NULL UNIQUE,
    last_finished INTEGER -- its latest campaign that is done or failed
);
CREATE INDEX experiments_by_last_finished ON experiments (last_finished);

CREATE TABLE revisions (
    experiment_id INTEGER NOT NULL REFERENCES experiments,
    number        INTEGER NOT NULL,
    created       REAL NOT NULL,
    file          TEXT,
    directory     TEXT NOT NULL, -- where relative paths start
    definition    TEXT NOT NULL, -- JSON, normalised, with overrides applied
    files         TEXT NOT NULL, -- JSON: the texts of its templates and job scripts, by path
    PRIMARY KEY (experiment_id, number)
);

CREATE TABLE campaigns (
    id              INTEGER PRIMARY KEY AUTOINCREMENT, -- never reused
    experiment_id   INTEGER NOT NULL,
    revision        INTEGER NOT NULL,
    idempotency_key TEXT UNIQUE,
    state           TEXT NOT NULL,
    reason          TEXT,
    scheduler       TEXT NOT NULL,
    directory       TEXT NOT NULL,
    seed            INTEGER NOT NULL,
    generation      INTEGER NOT NULL DEFAULT 1,
    created         REAL NOT NULL,
    started         REAL,
    ended           REAL,
    notice_due      INTEGER NOT NULL DEFAULT 0, -- `notify` has yet to tell of its end
    pruned_job      INTEGER NOT NULL DEFAULT 0, -- the files of its jobs up to this one are removed
    settings        TEXT NOT NULL, -- JSON: see daemon/lib/model/settings.h
    FOREIGN KEY (experiment_id, revision) REFERENCES revisions
);
CREATE INDEX campaigns_by_experiment ON campaigns (experiment_id, id);
CREATE INDEX campaigns_with_notice ON campaigns (id) WHERE notice_due;
CREATE INDEX campaigns_by_state ON campaigns (state, id);

-- Holds secrets, so it stands apart from everything that is served.
CREATE TABLE inheritances (
    campaign_id INTEGER PRIMARY KEY REFERENCES campaigns ON DELETE CASCADE,
    inheritance TEXT NOT NULL -- JSON: environment, umask, stack_limit
);

CREATE TABLE tags (
    campaign_id INTEGER NOT NULL REFERENCES campaigns ON DELETE CASCADE,
    tag         TEXT NOT NULL,
    PRIMARY KEY (campaign_id, tag)
) WITHOUT ROWID;
CREATE INDEX tags_by_name ON tags (tag, campaign_id);

CREATE TABLE warnings (
    campaign_id   INTEGER NOT NULL REFERENCES campaigns ON DELETE CASCADE,
    configuration INTEGER NOT NULL, -- -1 for the whole campaign
    code          TEXT NOT NULL,
    message       TEXT NOT NULL,
    UNIQUE (campaign_id, configuration, code, message)
);

-- The tables below are clustered by campaign, so reading one costs the same beside any number
-- of others.

CREATE TABLE configurations (
    campaign_id   INTEGER NOT NULL REFERENCES campaigns ON DELETE CASCADE,
    position      INTEGER NOT NULL,
    name          TEXT NOT NULL,
    key           TEXT NOT NULL,
    request_group INTEGER NOT NULL, -- index into the campaign's requests
    build         INTEGER NOT NULL, -- 0 for none
    series        INTEGER NOT NULL,
    scale         REAL NOT NULL,
    reference     INTEGER NOT NULL, -- a position, or -1
    ranking       INTEGER NOT NULL, -- -1 for none
    rule_runs     INTEGER NOT NULL,
    rule_precision REAL NOT NULL,   -- 0 for a fixed number of runs
    rule_spread   INTEGER NOT NULL,
    rule_raced    INTEGER NOT NULL DEFAULT 0,
    warmups       INTEGER NOT NULL,
    cores         REAL NOT NULL,    -- that its jobs hold
    starved       INTEGER NOT NULL DEFAULT 0, -- the budget ran out before it was done
    goal          INTEGER NOT NULL, -- the runs that it will have at least
    standing      TEXT NOT NULL DEFAULT 'open',
    job           INTEGER NOT NULL DEFAULT 0, -- the job that it is leased to
    done          INTEGER NOT NULL DEFAULT 0,
    attempt       INTEGER NOT NULL DEFAULT 1,
    failures      INTEGER NOT NULL DEFAULT 0, -- in a row
    longest       REAL NOT NULL DEFAULT 0,
    lost_jobs     INTEGER NOT NULL DEFAULT 0, -- in a row
    goes_first    INTEGER NOT NULL DEFAULT 0,
    failed_runs   INTEGER NOT NULL DEFAULT 0,
    busy          REAL NOT NULL DEFAULT 0,    -- in its successful timed runs
    jobs          INTEGER NOT NULL DEFAULT 0, -- that gave it such a run
    last_job      INTEGER NOT NULL DEFAULT 0,
    failed_run    INTEGER NOT NULL DEFAULT 0,
    error         TEXT,
    error_output  TEXT,
    profiles      INTEGER NOT NULL DEFAULT 0, -- the profiled runs that it asks for
    profiled      INTEGER NOT NULL DEFAULT 0,
    profile_failures INTEGER NOT NULL DEFAULT 0, -- in a row
    PRIMARY KEY (campaign_id, position)
) WITHOUT ROWID;
CREATE INDEX configurations_by_job ON configurations (campaign_id, job, standing, request_group);
CREATE INDEX profiled_by_key ON configurations (campaign_id, key) WHERE profiled > 0;

CREATE TABLE builds (
    campaign_id INTEGER NOT NULL REFERENCES campaigns ON DELETE CASCADE,
    id          INTEGER NOT NULL, -- from 1 in each campaign
    state       TEXT NOT NULL DEFAULT 'waiting',
    job         INTEGER NOT NULL DEFAULT 0, -- the job that has it to do, or did it
    elapsed     REAL,
    error       TEXT,
    PRIMARY KEY (campaign_id, id)
) WITHOUT ROWID;
CREATE INDEX configurations_by_build ON configurations (campaign_id, build) WHERE build > 0;

CREATE TABLE specs (
    campaign_id INTEGER NOT NULL REFERENCES campaigns ON DELETE CASCADE,
    position    INTEGER NOT NULL,
    spec        TEXT NOT NULL, -- JSON: see docs/job-files.md
    PRIMARY KEY (campaign_id, position)
);

CREATE TABLE jobs (
    campaign_id    INTEGER NOT NULL REFERENCES campaigns ON DELETE CASCADE,
    id             INTEGER NOT NULL, -- from 1 in each campaign
    key            TEXT NOT NULL,    -- finds it in the scheduler's queue
    request_group  INTEGER NOT NULL,
    request        TEXT NOT NULL,    -- JSON: its group's, with its own time and nodes to avoid
    cores          REAL NOT NULL,
    allowance      REAL,             -- core-seconds of the budget
    created        REAL NOT NULL,
    state          TEXT NOT NULL,
    reason         TEXT,
    stop           TEXT NOT NULL DEFAULT 'none', -- what the user has asked of it
    scheduler_id   TEXT NOT NULL DEFAULT '',
    expected_start REAL,
    started        REAL,
    ended          REAL,
    journal_offset INTEGER NOT NULL DEFAULT 0,
    ok_runs        INTEGER NOT NULL DEFAULT 0,
    suspect        INTEGER NOT NULL DEFAULT -1, -- the configuration whose run was cut short
    start_event    TEXT, -- JSON, from the journal, as are the next two
    begin_event    TEXT, -- of the run in progress
    end_event      TEXT,
    PRIMARY KEY (campaign_id, id)
) WITHOUT ROWID;
CREATE INDEX active_jobs ON jobs (campaign_id, id) WHERE ended IS NULL;

-- The files that each job found.
CREATE TABLE hashes (
    campaign_id INTEGER NOT NULL REFERENCES campaigns ON DELETE CASCADE,
    job         INTEGER NOT NULL,
    role        TEXT NOT NULL, -- program or fingerprint
    path        TEXT,
    sha256      TEXT,
    description TEXT NOT NULL, -- JSON, as the API serves it
    UNIQUE (campaign_id, job, description)
);
CREATE INDEX hashes_by_path ON hashes (campaign_id, path, sha256);

CREATE TABLE runs (
    campaign_id   INTEGER NOT NULL REFERENCES campaigns ON DELETE CASCADE,
    id            INTEGER NOT NULL, -- from 1 in each campaign
    configuration INTEGER NOT NULL,
    job           INTEGER NOT NULL,
    kind          TEXT NOT NULL,
    repetition    INTEGER NOT NULL,
    attempt       INTEGER NOT NULL,
    outcome       TEXT NOT NULL,
    started       REAL,
    stdout_offset INTEGER NOT NULL,
    stdout_length INTEGER NOT NULL, -- -1 for all the rest
    stderr_offset INTEGER NOT NULL,
    stderr_length INTEGER NOT NULL,
    error         TEXT,
    details       TEXT, -- JSON
    PRIMARY KEY (campaign_id, id)
) WITHOUT ROWID;
CREATE INDEX runs_by_configuration ON runs (campaign_id, configuration, kind, outcome, id, repetition, job);

CREATE TABLE samples (
    campaign_id INTEGER NOT NULL REFERENCES campaigns ON DELETE CASCADE,
    run_id      INTEGER NOT NULL,
    metric      TEXT NOT NULL,
    value       REAL NOT NULL,
    tick        REAL NOT NULL, -- the value's resolution; 0 if negligible
    PRIMARY KEY (campaign_id, run_id, metric)
) WITHOUT ROWID;

-- One row for each successful profiled run: see docs/job-files.md.
CREATE TABLE profiles (
    campaign_id   INTEGER NOT NULL REFERENCES campaigns ON DELETE CASCADE,
    configuration INTEGER NOT NULL,
    run_id        INTEGER NOT NULL,
    profile       TEXT NOT NULL, -- JSON
    stacks        TEXT NOT NULL, -- JSON; last, so that reading the profile does not read it
    PRIMARY KEY (campaign_id, configuration, run_id)
);

-- The user's decision to leave a run out of the figures. Taking it back keeps the row.
CREATE TABLE exclusions (
    campaign_id   INTEGER NOT NULL REFERENCES campaigns ON DELETE CASCADE,
    configuration INTEGER NOT NULL,
    run_id        INTEGER NOT NULL,
    reason        TEXT NOT NULL,
    at            REAL NOT NULL,
    lifted        REAL,
    PRIMARY KEY (campaign_id, configuration, run_id)
) WITHOUT ROWID;

-- Which of its jobs' hashes a configuration ran with.
CREATE TABLE configuration_hashes (
    campaign_id   INTEGER NOT NULL REFERENCES campaigns ON DELETE CASCADE,
    configuration INTEGER NOT NULL, -- -1 for all
    description   TEXT NOT NULL,    -- JSON, as in hashes
    PRIMARY KEY (campaign_id, configuration, description)
) WITHOUT ROWID;

-- Bearer tokens for TCP. A token is random, so a plain hash of it cannot be searched for.
CREATE TABLE tokens (
    id      INTEGER PRIMARY KEY AUTOINCREMENT, -- never reused
    name    TEXT,
    scope   TEXT NOT NULL,
    sha256  TEXT NOT NULL, -- of its secret part
    created REAL NOT NULL,
    expires REAL,
    daemon  REAL -- of a transient token: the start of the only daemon that takes it
);

-- Running totals, so that /metrics costs the same however much is stored. Those of campaigns are of
-- the ones that exist; the others never fall, as Prometheus would take that for a restart.
CREATE TABLE tallies (
    subject TEXT NOT NULL, -- campaigns, jobs, core-seconds, or a kind of run
    state   TEXT NOT NULL,
    total   REAL NOT NULL,
    PRIMARY KEY (subject, state)
) WITHOUT ROWID;

CREATE TRIGGER campaign_added AFTER INSERT ON campaigns BEGIN
    INSERT INTO tallies VALUES ('campaigns', new.state, 1)
        ON CONFLICT (subject, state) DO UPDATE SET total = total + 1;
END;

CREATE TRIGGER campaign_moved AFTER UPDATE OF state ON campaigns WHEN new.state <> old.state BEGIN
    UPDATE tallies SET total = total - 1 WHERE subject = 'campaigns' AND state = old.state;
    INSERT INTO tallies VALUES ('campaigns', new.state, 1)
        ON CONFLICT (subject, state) DO UPDATE SET total = total + 1;
    UPDATE experiments SET last_finished = (
        SELECT id FROM campaigns WHERE experiment_id = new.experiment_id AND +state IN ('done', 'failed')
        ORDER BY id DESC LIMIT 1) WHERE id = new.experiment_id;
END;

CREATE TRIGGER campaign_deleted AFTER DELETE ON campaigns BEGIN
    UPDATE tallies SET total = total - 1 WHERE subject = 'campaigns' AND state = old.state;
    UPDATE experiments SET last_finished = (
        SELECT id FROM campaigns WHERE experiment_id = old.experiment_id AND +state IN ('done', 'failed')
        ORDER BY id DESC LIMIT 1) WHERE id = old.experiment_id;
END;

CREATE TRIGGER job_ended AFTER UPDATE OF ended ON jobs WHEN old.ended IS NULL AND new.ended NOTNULL BEGIN
    INSERT INTO tallies
        VALUES ('jobs', new.state, 1),
               ('core-seconds', '', coalesce(new.cores * max(new.ended - new.started, 0), 0))
        ON CONFLICT (subject, state) DO UPDATE SET total = total + excluded.total;
END;

CREATE TRIGGER run_added AFTER INSERT ON runs BEGIN
    INSERT INTO tallies VALUES (new.kind, new.outcome, 1)
        ON CONFLICT (subject, state) DO UPDATE SET total = total + 1;
END;
