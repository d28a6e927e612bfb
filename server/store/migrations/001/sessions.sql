-- Times are milliseconds since 1970. Columns named body hold JSON.

CREATE TABLE sessions (
    id TEXT PRIMARY KEY,
    workspace TEXT NOT NULL,
    created_at INTEGER NOT NULL,
    title TEXT NOT NULL DEFAULT '',
    -- What the user chose for this session. Null follows the settings.
    model TEXT,
    effort TEXT
) STRICT;

CREATE TABLE turns (
    number INTEGER PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,
    session_id TEXT NOT NULL REFERENCES sessions (id),
    kind TEXT NOT NULL,
    mode TEXT NOT NULL,
    text TEXT NOT NULL,
    started_at INTEGER NOT NULL,
    rewound INTEGER NOT NULL DEFAULT 0
) STRICT;
CREATE INDEX turns_by_session ON turns (session_id);

-- The model is sent a session's last checkpoint, which is an array of messages, and all that follows it.
-- A note is a message from Emendo to the model, and steering is one that the user sent during the turn.
CREATE TABLE messages (
    number INTEGER PRIMARY KEY,
    turn_id TEXT NOT NULL REFERENCES turns (id),
    kind TEXT NOT NULL CHECK (kind IN ('message', 'note', 'steering', 'checkpoint')),
    body TEXT NOT NULL
) STRICT;
CREATE INDEX messages_by_turn ON messages (turn_id);

-- Each file as a session's model last saw it.
CREATE TABLE seen (
    session_id TEXT NOT NULL REFERENCES sessions (id),
    path TEXT NOT NULL,
    body TEXT NOT NULL,
    UNIQUE (session_id, path)
) STRICT;
