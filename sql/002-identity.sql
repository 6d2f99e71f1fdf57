-- Format 2: which version of each file a campaign measures, and which one each run had.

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

ALTER TABLE runs ADD COLUMN identity TEXT; -- NULL for a run of format 1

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
