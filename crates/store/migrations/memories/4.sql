-- What is derived from lines records those lines, changes can be undone, and a restore can repeat what was forgotten.
-- `upgrade_4.rs` then fills in what SQL cannot work out.

-- Version 3 moved the names to the lines, and left this column empty.
ALTER TABLE voices DROP COLUMN person;

-- The lines that a title or a summary rests on, as JSON. A memory has a row only if it has such lines.
CREATE TABLE caption_sources (
    memory  INTEGER PRIMARY KEY REFERENCES memories ON DELETE CASCADE,
    sources TEXT NOT NULL
) STRICT;
CREATE INDEX moved_lines_by_destination ON moved_lines (to_id);

-- An enrolment whose line is forgotten loses its voice, and keeps the revision at which that happened. The marks that
-- were made until then stay.
ALTER TABLE enrolments ADD COLUMN forgotten INTEGER;
-- The revision at which marking by voice last changed the line.
ALTER TABLE lines ADD COLUMN marked INTEGER NOT NULL DEFAULT 0;

-- A spelling rests on a line that has its right words.
CREATE TABLE new_spellings (
    position       INTEGER PRIMARY KEY,
    misheard       TEXT NOT NULL,
    right_spelling TEXT NOT NULL,
    learnt         INTEGER NOT NULL DEFAULT 0, -- the revision at which it was learnt
    memory         INTEGER,
    n              INTEGER,
    FOREIGN KEY (memory, n) REFERENCES lines ON DELETE CASCADE
) STRICT;
INSERT INTO new_spellings (position, misheard, right_spelling) SELECT * FROM spellings;
DROP TABLE spellings;
ALTER TABLE new_spellings RENAME TO spellings;
UPDATE spellings SET (memory, n) = (
    SELECT memory, n FROM lines WHERE text_origin = 'user' AND instr(text, right_spelling) LIMIT 1);
CREATE INDEX spellings_by_line ON spellings (memory, n);

-- Kept audio that touches a forgotten line may hold the edge of its words. A row here is a part of a file, in
-- milliseconds, that the next scrub makes silent.
CREATE TABLE audio_to_mute (
    audio INTEGER NOT NULL REFERENCES kept_audio ON DELETE CASCADE,
    start INTEGER NOT NULL,
    end   INTEGER NOT NULL
) STRICT;
CREATE INDEX audio_to_mute_by_audio ON audio_to_mute (audio);
-- The second pass hears neither such audio, nor what the best model has heard already.
ALTER TABLE kept_audio ADD COLUMN is_final INTEGER NOT NULL DEFAULT 0;
DROP INDEX kept_audio_by_model;
CREATE INDEX kept_audio_by_model ON kept_audio (is_final, refined_by);

-- What the user has forgotten, so that restoring an older backup can forget it again. An id may be a telling word,
-- so only its checksum is kept.
CREATE TABLE forgotten_lines (
    entry      INTEGER PRIMARY KEY,         -- random, so that two databases agree on which entries they share
    id_sha256  BLOB NOT NULL,
    first_line INTEGER NOT NULL,
    last_line  INTEGER NOT NULL
) STRICT;
-- The lines of an older forgotten period are not in that table, so only their times show which they were.
ALTER TABLE periods ADD COLUMN has_lines_listed INTEGER NOT NULL DEFAULT 1;
UPDATE periods SET has_lines_listed = 0;

-- What it takes to undo the latest changes. The rows of one step are undone together, the last first.
-- They are kept only for minutes, so a later migration may simply delete them.
CREATE TABLE undo (
    id          INTEGER PRIMARY KEY,
    step        INTEGER NOT NULL,
    made_at     INTEGER NOT NULL,
    description TEXT NOT NULL,
    inverse     TEXT NOT NULL               -- JSON
) STRICT;
CREATE INDEX undo_by_step ON undo (step);
CREATE INDEX undo_by_time ON undo (made_at);

-- The memories and notes that an import of records has added so far. They go again if it does not complete.
CREATE TABLE provisional_memories (
    memory INTEGER PRIMARY KEY REFERENCES memories ON DELETE CASCADE
) STRICT;

-- The ages at which the daemon last deleted audio and memories. It has no row until a daemon has run.
CREATE TABLE expiry_settings (
    keep_audio INTEGER NOT NULL,
    retention  INTEGER                      -- NULL for never
) STRICT;
