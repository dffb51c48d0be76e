-- Audio that a bridge has yet to have acknowledged, in the order captured.
CREATE TABLE packets (
    id           INTEGER PRIMARY KEY AUTOINCREMENT,
    stream       TEXT NOT NULL,
    first_sample INTEGER NOT NULL,
    end_sample   INTEGER NOT NULL,
    captured     INTEGER NOT NULL,           -- in epoch milliseconds
    place        TEXT,
    pcm          BLOB NOT NULL,              -- 16 kHz, 16-bit little-endian
    UNIQUE (stream, first_sample)
) STRICT;
