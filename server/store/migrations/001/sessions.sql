-- Times are milliseconds since 1970. Columns named body hold JSON.

CREATE TABLE sessions (
    id TEXT PRIMARY KEY,
    workspace TEXT NOT NULL,
    created_at INTEGER NOT NULL,
    updated_at INTEGER NOT NULL DEFAULT 0,
    title TEXT NOT NULL DEFAULT '',
    -- What the user chose for this session. Null follows the settings.
    model TEXT,
    effort TEXT,
    agent TEXT,
    -- Chosen since the last message. Null keeps to that message's.
    mode TEXT,
    -- It writes no memory.
    private INTEGER NOT NULL DEFAULT 0,
    -- Hunks outlive their session and name it, so a deleted one stays as an empty row.
    deleted INTEGER NOT NULL DEFAULT 0
) STRICT;
CREATE INDEX sessions_by_workspace ON sessions (workspace, updated_at);

CREATE TABLE turns (
    number INTEGER PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,
    session_id TEXT NOT NULL REFERENCES sessions (id),
    kind TEXT NOT NULL,
    mode TEXT NOT NULL,
    text TEXT NOT NULL,
    started_at INTEGER NOT NULL,
    rewound INTEGER NOT NULL DEFAULT 0,
    -- The plan that the turn proposed, as far as it has come. JSON.
    plan TEXT,
    -- Those of a message that was left waiting, which is not among the messages. JSON.
    unsent_images TEXT
) STRICT;
CREATE INDEX turns_by_session ON turns (session_id);

-- The model is sent a session's last checkpoint, which is an array of messages, and all that follows it.
-- A note is a message from Emendo to the model, and steering is one that the user sent during the turn.
-- What is shown is an event that only the user saw.
CREATE TABLE messages (
    number INTEGER PRIMARY KEY,
    turn_id TEXT NOT NULL REFERENCES turns (id),
    kind TEXT NOT NULL CHECK (kind IN ('message', 'note', 'steering', 'checkpoint', 'shown')),
    body TEXT NOT NULL
) STRICT;
CREATE INDEX messages_by_turn ON messages (turn_id);

-- Messages that wait in a process for the session's running turn. Each has the id of the turn that it would start.
CREATE TABLE waiting (
    id TEXT NOT NULL UNIQUE,
    session_id TEXT NOT NULL REFERENCES sessions (id),
    owner TEXT NOT NULL,
    mode TEXT NOT NULL,
    text TEXT NOT NULL,
    -- JSON.
    images TEXT NOT NULL
) STRICT;

CREATE TRIGGER wait_ended AFTER INSERT ON turns BEGIN
    DELETE FROM waiting WHERE id = new.id;
END;

-- A sub-agent's work. Its conversation is a session of its own, which no list shows.
CREATE TABLE tasks (
    session_id TEXT PRIMARY KEY REFERENCES sessions (id),
    parent_id TEXT NOT NULL REFERENCES sessions (id),
    turn_id TEXT NOT NULL,
    body TEXT NOT NULL
) STRICT;
CREATE INDEX tasks_by_parent ON tasks (parent_id);

-- Each file as a session's model last saw it.
CREATE TABLE seen (
    session_id TEXT NOT NULL REFERENCES sessions (id),
    path TEXT NOT NULL,
    body TEXT NOT NULL,
    UNIQUE (session_id, path)
) STRICT;

-- What a search looks through: the start of the user's words and of each reply.
-- Two spaces end each text, so that its last characters begin trigrams too.
CREATE TABLE passages (
    number INTEGER PRIMARY KEY,
    session_id TEXT NOT NULL REFERENCES sessions (id),
    turn_id TEXT NOT NULL,
    text TEXT NOT NULL
) STRICT;
CREATE INDEX passages_by_session ON passages (session_id);

CREATE VIRTUAL TABLE trigrams USING fts5 (
    text, content = passages, content_rowid = number, tokenize = trigram, detail = none, columnsize = 0
);
INSERT INTO trigrams (trigrams, rank) VALUES ('secure-delete', 1);
CREATE VIRTUAL TABLE trigram_places USING fts5vocab (trigrams, instance);

CREATE TRIGGER passage_added AFTER INSERT ON passages BEGIN
    INSERT INTO trigrams (rowid, text) VALUES (new.number, new.text);
END;

CREATE TRIGGER passage_removed AFTER DELETE ON passages BEGIN
    INSERT INTO trigrams (trigrams, rowid, text) VALUES ('delete', old.number, old.text);
END;

CREATE TRIGGER chat_began AFTER INSERT ON turns WHEN new.kind = 'chat' BEGIN
    UPDATE sessions SET updated_at = max(updated_at, new.started_at) WHERE id = new.session_id;
    INSERT INTO passages VALUES (NULL, new.session_id, new.id, substr(new.text, 1, 100000) || '  ');
END;

CREATE TRIGGER message_added AFTER INSERT ON messages WHEN CASE
    WHEN new.kind IN ('note', 'checkpoint', 'shown') OR NOT json_valid(new.body) THEN 0
    ELSE (new.kind = 'steering' OR new.body ->> 'role' = 'assistant') AND new.body ->> 'text' != ''
END BEGIN
    INSERT INTO passages SELECT NULL, session_id, id, substr(new.body ->> 'text', 1, 100000) || '  '
    FROM turns WHERE id = new.turn_id;
END;
