-- Console sessions, and the one-time links that open one. `key_hash` is NULL where the admin token stands behind it.
CREATE TABLE sessions (
  hash TEXT PRIMARY KEY,
  tenant TEXT NOT NULL,
  kind TEXT NOT NULL,
  key_hash TEXT,
  expires_at INTEGER NOT NULL
);
CREATE INDEX sessions_by_expiry ON sessions (expires_at);
