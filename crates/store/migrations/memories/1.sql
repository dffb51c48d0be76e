-- Times are milliseconds since the Unix epoch, in UTC.

-- Recordings, and under negative keys notes, whose lines are the parts of their text.
CREATE TABLE memories (
    key            INTEGER PRIMARY KEY AUTOINCREMENT,
    id             TEXT NOT NULL UNIQUE,
    status         TEXT NOT NULL,              -- ongoing, importing, finished or note
    started        INTEGER NOT NULL,
    ended          INTEGER NOT NULL,
    total          INTEGER NOT NULL DEFAULT 0, -- the highest line number
    bytes          INTEGER NOT NULL DEFAULT 0, -- the length of its lines
    cjk_bytes      INTEGER NOT NULL DEFAULT 0,
    owner          INTEGER NOT NULL DEFAULT 0, -- 0: no line is the owner's, 1: remarks only, 2: took part
    marked_with    INTEGER,                    -- the enrolment revision of its marks; NULL without voices
    revision       INTEGER NOT NULL DEFAULT 0, -- from the revision counter, at its last change
    shown          INTEGER,                    -- the revision from which tools have shown it
    saved_at       INTEGER,                    -- when its first line was saved
    importance     INTEGER NOT NULL DEFAULT 5,
    edited         INTEGER NOT NULL DEFAULT 0, -- whether the user has changed its tags
    kind           TEXT NOT NULL DEFAULT 'observation',
    role           TEXT,                       -- user or assistant, for a turn of a chat
    scope          TEXT COLLATE NOCASE,        -- a note's project; NULL for global
    embedded       INTEGER NOT NULL DEFAULT 0, -- the revision that its passages are up to date with
    refusals       INTEGER NOT NULL DEFAULT 0, -- how often the endpoint failed to write its summary
    retry_at       INTEGER NOT NULL DEFAULT 0, -- when the endpoint may try again
    device         TEXT,
    shared_by      TEXT,
    original_id    TEXT,                       -- its id in the sharer's home
    shared_at      INTEGER,
    source         TEXT,                       -- the app and conversation that a note came from
    note_key       TEXT,
    title_origin   TEXT,                       -- lines, endpoint, user or import
    summary_origin TEXT,
    title          TEXT,
    summary        TEXT
) STRICT;
CREATE INDEX memories_by_start ON memories (started);
CREATE INDEX memories_to_rank ON memories (status, shared_by, started, ended, bytes, cjk_bytes, shown, role)
    WHERE key > 0;
CREATE INDEX memories_by_revision ON memories (revision);
CREATE INDEX notes_by_kind ON memories (kind, importance, started, ended, role, scope, shown, saved_at) WHERE key < 0;
CREATE INDEX notes_by_scope ON memories (scope) WHERE scope IS NOT NULL;
CREATE INDEX notes_by_source ON memories (source, started) WHERE source IS NOT NULL;
CREATE UNIQUE INDEX notes_by_key ON memories (note_key) WHERE note_key IS NOT NULL;
CREATE INDEX memories_by_length ON memories (ended - started);
CREATE INDEX memories_by_device ON memories (device) WHERE device IS NOT NULL;
CREATE INDEX memories_open ON memories (started) WHERE status IN ('ongoing', 'importing');
CREATE INDEX memories_to_embed ON memories (revision) WHERE embedded < revision;
CREATE INDEX memories_to_write_up ON memories (started) WHERE 'lines' IN (title_origin, summary_origin);
CREATE UNIQUE INDEX memories_by_original ON memories (original_id, shared_by) WHERE original_id IS NOT NULL;

-- The totals that every search needs.
CREATE TABLE shelves (
    has_notes INTEGER PRIMARY KEY,
    memories  INTEGER NOT NULL,
    lines     INTEGER NOT NULL,
    bytes     INTEGER NOT NULL
) STRICT;
INSERT INTO shelves VALUES (FALSE, 0, 0, 0), (TRUE, 0, 0, 0);
CREATE TRIGGER shelve AFTER INSERT ON memories BEGIN
    UPDATE shelves SET memories = memories + 1, lines = lines + new.total WHERE has_notes = (new.key < 0);
END;
CREATE TRIGGER reshelve AFTER UPDATE OF total, bytes ON memories BEGIN
    UPDATE shelves SET lines = lines + new.total - old.total, bytes = bytes + new.bytes - old.bytes
    WHERE has_notes = (new.key < 0);
END;
CREATE TRIGGER unshelve AFTER DELETE ON memories BEGIN
    UPDATE shelves SET memories = memories - 1, lines = lines - old.total, bytes = bytes - old.bytes
    WHERE has_notes = (old.key < 0);
END;

CREATE TABLE revision_counter (revision INTEGER NOT NULL) STRICT;
INSERT INTO revision_counter VALUES (0);

CREATE TABLE lines (
    memory      INTEGER NOT NULL REFERENCES memories ON DELETE CASCADE,
    n           INTEGER NOT NULL,
    start       INTEGER NOT NULL,
    end         INTEGER NOT NULL,
    speaker     TEXT,                       -- me or others
    mark_origin TEXT,                       -- voice, user or import
    stream      INTEGER,
    saved       INTEGER NOT NULL,           -- the revision that added it
    saved_at    INTEGER NOT NULL,
    text        TEXT NOT NULL,
    PRIMARY KEY (memory, n)
) STRICT, WITHOUT ROWID;

-- The names that a memory is tied to. "present" and "absent" are the user's corrections of "with".
CREATE TABLE tags (
    memory   INTEGER NOT NULL REFERENCES memories ON DELETE CASCADE,
    relation TEXT NOT NULL,                 -- with, present, absent, sharer, actor, about, thing or place
    position INTEGER NOT NULL,
    name     TEXT NOT NULL,
    folded   TEXT NOT NULL,
    PRIMARY KEY (memory, relation, position)
) STRICT, WITHOUT ROWID;
CREATE INDEX tags_by_name ON tags (relation, folded);

-- Where the user has been lately, for speech that is recognised late.
CREATE TABLE whereabouts (
    since  INTEGER NOT NULL,
    stream INTEGER,                         -- the bridge's stream that said so; NULL for the user's own word
    place  TEXT                             -- NULL for unknown
) STRICT;
CREATE INDEX whereabouts_in_order ON whereabouts (since);

-- How far each consumer has swept, in revisions.
CREATE TABLE watermarks (
    consumer  TEXT PRIMARY KEY,
    revision  INTEGER NOT NULL,
    caught_up INTEGER NOT NULL              -- the last at which nothing was left for it
) STRICT;

-- Marks are derived from these, so that enrolling later marks the past. Mixed speech has no row.
CREATE TABLE voices (
    memory    INTEGER NOT NULL,
    n         INTEGER NOT NULL,
    model     TEXT NOT NULL,
    duration  INTEGER NOT NULL,
    embedding BLOB NOT NULL,                -- little-endian f32
    person    TEXT,                         -- the named person whose voice it is
    UNIQUE (memory, n),
    FOREIGN KEY (memory, n) REFERENCES lines ON DELETE CASCADE
) STRICT;
CREATE INDEX voices_by_person ON voices (person, memory, n) WHERE person IS NOT NULL;

CREATE TABLE enrolments (
    person    TEXT,                         -- NULL for the user
    model     TEXT NOT NULL,
    duration  INTEGER NOT NULL,
    embedding BLOB NOT NULL,
    memory    INTEGER,                      -- with n, the corrected line that taught it, if one did
    n         INTEGER,
    FOREIGN KEY (memory, n) REFERENCES lines ON DELETE CASCADE
) STRICT;

CREATE TABLE enrolment_revision (revision INTEGER NOT NULL) STRICT;
INSERT INTO enrolment_revision VALUES (0);

-- Moments at which the user ended the conversation. No memory spans one.
CREATE TABLE cuts (
    device TEXT NOT NULL,
    at     INTEGER NOT NULL,
    PRIMARY KEY (device, at)
) STRICT, WITHOUT ROWID;

-- Recordings whose import has begun and not completed.
CREATE TABLE imports (
    device TEXT PRIMARY KEY,
    anchor INTEGER NOT NULL
) STRICT;

-- Stretches of capture time with a rule of their own.
CREATE TABLE periods (
    kind   TEXT NOT NULL,                   -- paused, resumed (within quiet hours) or forgotten
    device TEXT,                            -- NULL for every device
    start  INTEGER NOT NULL,
    end    INTEGER NOT NULL
) STRICT;
CREATE INDEX periods_by_end ON periods (kind, end);

-- Has a row from a forgetting until the file has been rewritten.
CREATE TABLE scrub_due (due INTEGER PRIMARY KEY) STRICT;

CREATE TABLE tokens (
    name    TEXT PRIMARY KEY,
    role    TEXT NOT NULL,                  -- send, read or full
    sha256  BLOB NOT NULL UNIQUE,
    created INTEGER NOT NULL
) STRICT;

-- The last clips that became lines. The spool may still hold their audio.
CREATE TABLE receipt (
    stream       INTEGER NOT NULL,
    first_sample INTEGER NOT NULL
) STRICT;

-- The rowid is memory << 24 | n, with n = 0 for the card. Earmark splits the terms itself,
-- and puts § before those of notes, here and in names.
CREATE VIRTUAL TABLE words USING fts5 (terms, tokenize = 'ascii', detail = none, columnsize = 0);
INSERT INTO words (words, rank) VALUES ('secure-delete', 1);
CREATE VIRTUAL TABLE word_counts USING fts5vocab (words, row);

-- The terms in words that may be names.
CREATE TABLE names (
    sound TEXT NOT NULL,
    term  TEXT NOT NULL,
    PRIMARY KEY (sound, term)
) STRICT, WITHOUT ROWID;

CREATE TABLE passages (
    memory     INTEGER NOT NULL REFERENCES memories ON DELETE CASCADE,
    first_line INTEGER NOT NULL,            -- 0 for the card
    last_line  INTEGER NOT NULL,
    part       INTEGER NOT NULL,
    meaning    BLOB NOT NULL,               -- 384 signed bytes
    PRIMARY KEY (memory, first_line, last_line, part)
) STRICT, WITHOUT ROWID;

-- The signs of all of a memory's passages, 48 bytes each, in one row so that they are read at once.
CREATE TABLE sketches (
    memory INTEGER PRIMARY KEY REFERENCES memories ON DELETE CASCADE,
    signs  BLOB NOT NULL
) STRICT;
