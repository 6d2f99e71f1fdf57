-- Format 2: which version of each file a campaign measures, and which one each run had; and what
-- reading the runs again needs.

-- See daemon/lib/model/identity.h. Rows for the host or cluster, for directories that were listed and
-- for the moment of the submission stand beside those for files.
CREATE TABLE pins (
    campaign_id INTEGER NOT NULL REFERENCES campaigns ON DELETE CASCADE,
    baseline    INTEGER NOT NULL, -- it is for the twins of --against
    nodes       TEXT NOT NULL,    -- for installed software, the kind of node that has it; else ''
    path        TEXT NOT NULL,
    role        TEXT NOT NULL,
    version     TEXT NOT NULL,
    kept        INTEGER NOT NULL, -- the campaign holds the copy that is named after the version
    real        TEXT,             -- where the path led, if elsewhere
    PRIMARY KEY (campaign_id, baseline, nodes, path)
) WITHOUT ROWID;
CREATE INDEX kept_pins ON pins (version) WHERE kept;

CREATE TABLE identities (
    campaign_id INTEGER NOT NULL REFERENCES campaigns ON DELETE CASCADE,
    id          TEXT NOT NULL,
    description TEXT NOT NULL, -- JSON: see docs/job-files.md
    conflict    TEXT,          -- the path of a pin that it contradicts
    UNIQUE (campaign_id, id)
);

-- The identity of the runs that count, the last of the runs that no longer do, and the path of the
-- pin whose change has ended it.
ALTER TABLE configurations ADD COLUMN identity TEXT;
ALTER TABLE configurations ADD COLUMN apart_until INTEGER NOT NULL DEFAULT 0;
ALTER TABLE configurations ADD COLUMN changed TEXT;

-- Stored campaigns are held to what they last ran: the hashes that their jobs found, and their host.
INSERT INTO pins
    SELECT campaign_id, 0, '', rtrim(path, '/'), role, sha256, 0, NULL FROM hashes
    WHERE rowid IN (SELECT max(rowid) FROM hashes WHERE path NOTNULL AND sha256 NOTNULL
                    GROUP BY campaign_id, rtrim(path, '/'));

INSERT INTO pins
    SELECT campaign_id, 0, '', 'host', 'place', substr(rest, 1, instr(rest, '"') - 1), 0, NULL
    FROM (SELECT campaign_id, max(j.id), substr(start_event, instr(start_event, '"host":"') + 8) AS rest
          FROM jobs j JOIN campaigns c ON c.id = campaign_id
          WHERE scheduler = 'local' AND ok_runs > 0 AND instr(start_event, '"host":"')
          GROUP BY campaign_id);

INSERT INTO pins SELECT id, 0, '', 'moment', 'moment', printf('%.3f', created), 0, NULL FROM campaigns;

DROP INDEX hashes_by_path;

-- `reread` writes a campaign's runs and samples anew, as their next edition, which then takes the
-- place of the one that counts. `written` is the campaign file before --set and further values.
ALTER TABLE campaigns ADD COLUMN edition INTEGER NOT NULL DEFAULT 0;
ALTER TABLE campaigns ADD COLUMN written TEXT; -- JSON; NULL for a campaign of format 1

DROP TRIGGER run_added;
DROP INDEX runs_by_configuration;
ALTER TABLE runs RENAME TO earlier_runs;
ALTER TABLE samples RENAME TO earlier_samples;

CREATE TABLE runs (
    campaign_id   INTEGER NOT NULL REFERENCES campaigns ON DELETE CASCADE,
    edition       INTEGER NOT NULL,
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
    identity      TEXT, -- NULL for a run of format 1
    sound         INTEGER NOT NULL, -- only its exit status or its reading can have failed it
    files         TEXT, -- JSON: what it wrote to result files
    units         TEXT, -- JSON: those of its metrics that name none
    PRIMARY KEY (campaign_id, edition, id)
) WITHOUT ROWID;

-- Those of failed runs too, which enter no figure.
CREATE TABLE samples (
    campaign_id INTEGER NOT NULL REFERENCES campaigns ON DELETE CASCADE,
    edition     INTEGER NOT NULL,
    run_id      INTEGER NOT NULL,
    metric      TEXT NOT NULL,
    value       REAL NOT NULL,
    tick        REAL NOT NULL, -- the value's resolution; 0 if negligible
    converted   INTEGER,       -- it is not what its bare digits say; NULL if release 1.0.0 read it
    PRIMARY KEY (campaign_id, edition, run_id, metric)
) WITHOUT ROWID;

INSERT INTO runs
    SELECT campaign_id, 0, id, configuration, job, kind, repetition, attempt, outcome, started,
           stdout_offset, stdout_length, stderr_offset, stderr_length, error, details,
           NULL, 0, NULL, NULL
    FROM earlier_runs;
DROP TABLE earlier_runs; -- now, so that the samples take its pages
INSERT INTO samples (campaign_id, edition, run_id, metric, value, tick)
    SELECT campaign_id, 0, run_id, metric, value, tick FROM earlier_samples;
DROP TABLE earlier_samples;

CREATE INDEX runs_by_configuration
    ON runs (campaign_id, edition, configuration, kind, outcome, id, repetition, job);

CREATE INDEX converted_samples ON samples (campaign_id, edition, metric) WHERE converted;

CREATE TRIGGER run_added AFTER INSERT ON runs
WHEN new.edition = (SELECT edition FROM campaigns WHERE id = new.campaign_id) BEGIN
    INSERT INTO tallies VALUES (new.kind, new.outcome, 1)
        ON CONFLICT (subject, state) DO UPDATE SET total = total + 1;
END;

-- The metrics and expected outputs that some run has had: see daemon/lib/core/decisions/sought.h.
CREATE TABLE matches (
    campaign_id INTEGER NOT NULL REFERENCES campaigns ON DELETE CASCADE,
    sought      TEXT NOT NULL,
    PRIMARY KEY (campaign_id, sought)
) WITHOUT ROWID;

-- The others, with each configuration's first sound run that lacked them.
CREATE TABLE misses (
    campaign_id   INTEGER NOT NULL REFERENCES campaigns ON DELETE CASCADE,
    configuration INTEGER NOT NULL,
    sought        TEXT NOT NULL,
    run_id        INTEGER NOT NULL,
    stops         INTEGER NOT NULL, -- it is required, and the user has not gone on since
    miss          TEXT NOT NULL,    -- JSON: see daemon/lib/model/misses.h
    UNIQUE (campaign_id, configuration, sought)
);

-- The revision that its name stands for. A change to a campaign of another definition leaves it.
ALTER TABLE experiments ADD COLUMN current_revision INTEGER NOT NULL DEFAULT 0;
UPDATE experiments SET current_revision =
    (SELECT coalesce(max(number), 0) FROM revisions WHERE experiment_id = experiments.id);
