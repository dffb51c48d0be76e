-- A reader infers statements from lines, and commitments are stored with a state.
-- `upgrade_5.rs` then indexes each number under its value.

-- A reader has read the lines up to this number.
ALTER TABLE memories ADD COLUMN read_through INTEGER NOT NULL DEFAULT 0;
-- Its title and summary were complete before any reader saw it, so earlier releases would not have sent it again.
-- It goes to a remote endpoint only when the user asks.
ALTER TABLE memories ADD COLUMN is_held INTEGER NOT NULL DEFAULT 0;
UPDATE memories SET is_held = 'lines' NOT IN (title_origin, summary_origin) WHERE title_origin IS NOT NULL AND summary_origin IS NOT NULL;
DROP INDEX memories_to_write_up;
CREATE INDEX memories_to_read ON memories (is_held, started)
    WHERE read_through < total AND status = 'finished' AND shared_by IS NULL AND line_count > 0;

-- The revision at which the rules last looked for promises in it.
ALTER TABLE memories ADD COLUMN promises_found INTEGER NOT NULL DEFAULT 0;
CREATE INDEX memories_to_find_promises_in ON memories (key) WHERE promises_found < revision AND key > 0;

-- In the next four tables, n is the first line that a row cites.
-- A statement's words are indexed with that line's, and its vectors are passages of that line.
CREATE TABLE statements (
    id        TEXT NOT NULL UNIQUE,
    memory    INTEGER NOT NULL,
    n         INTEGER NOT NULL,
    matter_id TEXT NOT NULL,
    body      TEXT NOT NULL,                -- JSON
    FOREIGN KEY (memory, n) REFERENCES lines ON DELETE CASCADE
) STRICT;
CREATE INDEX statements_by_line ON statements (memory, n);
CREATE INDEX statements_by_matter ON statements (matter_id);

CREATE TABLE commitments (
    id     TEXT NOT NULL UNIQUE,
    memory INTEGER NOT NULL,
    n      INTEGER NOT NULL,
    body   TEXT NOT NULL,                   -- JSON
    FOREIGN KEY (memory, n) REFERENCES lines ON DELETE CASCADE
) STRICT;
CREATE INDEX commitments_by_line ON commitments (memory, n);

-- What a line says about a commitment. That commitment may not have been imported yet, or may have been forgotten.
CREATE TABLE commitment_updates (
    memory INTEGER NOT NULL,
    n      INTEGER NOT NULL,
    body   TEXT NOT NULL,                   -- JSON
    FOREIGN KEY (memory, n) REFERENCES lines ON DELETE CASCADE
) STRICT;
CREATE INDEX commitment_updates_by_line ON commitment_updates (memory, n);

-- A name that the user has added has no line.
CREATE TABLE other_names (
    memory INTEGER,
    n      INTEGER,
    person TEXT NOT NULL,
    name   TEXT NOT NULL,
    FOREIGN KEY (memory, n) REFERENCES lines ON DELETE CASCADE
) STRICT;
CREATE INDEX other_names_by_line ON other_names (memory, n);

-- A statement has taken words from the one with the id source.
CREATE TABLE statement_sources (
    statement TEXT NOT NULL REFERENCES statements (id) ON DELETE CASCADE,
    source    TEXT NOT NULL,
    PRIMARY KEY (statement, source)
) STRICT, WITHOUT ROWID;
CREATE INDEX statement_sources_by_source ON statement_sources (source);

-- The promises that a language model has quoted become commitments.
INSERT INTO commitments (id, memory, n, body)
    SELECT 'c' || lower(hex(randomblob(5))), memory, n, json_object('line', n, 'words', words, 'origin', 'reader')
    FROM promise_quotes;
UPDATE commitments SET body = json_set(body, '$.id', id);
DROP TABLE promise_quotes;

-- An undo step of version 4 has another layout.
DELETE FROM undo;

-- This person's speech is left out. One such enrolment is enough.
ALTER TABLE enrolments ADD COLUMN is_ignored INTEGER NOT NULL DEFAULT 0;
ALTER TABLE unclear_speech ADD COLUMN is_left_out INTEGER NOT NULL DEFAULT 0;

-- Each folder that has had notes, so that forgetting reaches it whatever the settings are then.
CREATE TABLE note_folders (path TEXT PRIMARY KEY) STRICT;
