CREATE TABLE tenants (
  id TEXT PRIMARY KEY,
  settings TEXT NOT NULL,
  policy TEXT NOT NULL,
  secrets TEXT,
  created_at INTEGER NOT NULL
);

CREATE TABLE api_keys (
  hash TEXT PRIMARY KEY,
  id TEXT NOT NULL,
  tenant TEXT NOT NULL,
  name TEXT NOT NULL,
  role TEXT NOT NULL,
  created_at INTEGER NOT NULL
);
CREATE INDEX api_keys_by_tenant ON api_keys (tenant, id);

CREATE TABLE repos (
  tenant TEXT NOT NULL,
  name TEXT NOT NULL,
  settings TEXT NOT NULL,
  secrets TEXT NOT NULL,
  trusted INTEGER NOT NULL,
  PRIMARY KEY (tenant, name)
);

CREATE TABLE tasks (
  tenant TEXT NOT NULL,
  id TEXT NOT NULL,
  kind TEXT NOT NULL,
  repo TEXT NOT NULL,
  state TEXT NOT NULL,
  summary TEXT NOT NULL,
  version INTEGER NOT NULL,
  created_at INTEGER NOT NULL,
  updated_at INTEGER NOT NULL,
  PRIMARY KEY (tenant, id)
);
CREATE INDEX tasks_by_age ON tasks (tenant, kind, created_at, id);
CREATE INDEX tasks_by_state ON tasks (tenant, kind, state, created_at, id);

CREATE TABLE model_calls (
  tenant TEXT NOT NULL,
  id TEXT NOT NULL,
  task_id TEXT NOT NULL,
  agent TEXT NOT NULL,
  model TEXT NOT NULL,
  input_tokens INTEGER NOT NULL,
  cache_write_tokens INTEGER NOT NULL,
  cache_read_tokens INTEGER NOT NULL,
  output_tokens INTEGER NOT NULL,
  usd REAL NOT NULL,
  created_at INTEGER NOT NULL,
  PRIMARY KEY (tenant, id)
);
CREATE INDEX model_calls_by_age ON model_calls (tenant, created_at);

CREATE TABLE chat_messages (
  tenant TEXT NOT NULL,
  id TEXT NOT NULL,
  task_id TEXT NOT NULL,
  author TEXT NOT NULL,
  text TEXT NOT NULL,
  created_at INTEGER NOT NULL,
  PRIMARY KEY (tenant, id)
);
CREATE INDEX chat_messages_by_age ON chat_messages (tenant, created_at, id);

-- The newest row of a name is in force. The installation's rows have the tenant ''.
CREATE TABLE skill_versions (
  seq INTEGER PRIMARY KEY,
  tenant TEXT NOT NULL,
  name TEXT NOT NULL,
  hash TEXT NOT NULL,
  note TEXT NOT NULL,
  created_at INTEGER NOT NULL
);
CREATE INDEX skill_versions_by_name ON skill_versions (tenant, name, seq);
