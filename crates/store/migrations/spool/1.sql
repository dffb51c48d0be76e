-- An utterance that awaits recognition: a range of one stream's 16 kHz samples.
CREATE TABLE clips (
    stream       INTEGER NOT NULL,
    first_sample INTEGER NOT NULL,
    end_sample   INTEGER NOT NULL,
    device       TEXT NOT NULL,
    anchor       INTEGER NOT NULL,           -- when sample 0 was captured, in epoch milliseconds
    live         INTEGER NOT NULL,
    playback     INTEGER NOT NULL,           -- played by the computer, not heard by a microphone
    open         INTEGER NOT NULL,           -- still being spoken
    attempts     INTEGER NOT NULL DEFAULT 0,
    not_before   INTEGER NOT NULL DEFAULT 0, -- set aside until then
    start        INTEGER GENERATED ALWAYS AS (anchor + first_sample / 16) VIRTUAL,
    end          INTEGER GENERATED ALWAYS AS (anchor + end_sample / 16) VIRTUAL,
    PRIMARY KEY (stream, first_sample)
) STRICT;
CREATE INDEX clips_in_order ON clips (live, start);
CREATE INDEX clips_by_device ON clips (device, start);

CREATE TABLE chunks (
    stream       INTEGER NOT NULL,
    first_sample INTEGER NOT NULL,
    end_sample   INTEGER NOT NULL,
    played_at    INTEGER,                    -- for playback, when its first sample was
    pcm          BLOB NOT NULL,              -- 16-bit little-endian
    PRIMARY KEY (stream, first_sample)
) STRICT;
CREATE INDEX chunks_played ON chunks (played_at) WHERE played_at IS NOT NULL;

-- How far each of the bridges' streams has come.
CREATE TABLE bookmarks (
    stream      INTEGER PRIMARY KEY,
    device      TEXT NOT NULL,
    name        TEXT NOT NULL,
    anchor      INTEGER NOT NULL,
    next_sample INTEGER NOT NULL,
    arrived     INTEGER NOT NULL,            -- when its last packet did
    state       TEXT NOT NULL,               -- flowing, idle or ended
    tail        BLOB NOT NULL,               -- the samples before next_sample that are in no clip, but may yet be
    UNIQUE (device, name)
) STRICT;
CREATE INDEX bookmarks_by_arrival ON bookmarks (arrived);
CREATE INDEX bookmarks_flowing ON bookmarks (state) WHERE state = 'flowing';
