-- What the user has allowed. An empty session_id means every session of the workspace.
CREATE TABLE grants (
    number INTEGER PRIMARY KEY AUTOINCREMENT,
    workspace TEXT NOT NULL,
    session_id TEXT NOT NULL,
    kind TEXT NOT NULL,
    pattern TEXT NOT NULL,
    UNIQUE (workspace, session_id, kind, pattern)
) STRICT;
