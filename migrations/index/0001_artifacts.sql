CREATE TABLE artifacts (
  id INTEGER PRIMARY KEY,
  tenant TEXT NOT NULL,
  key TEXT NOT NULL,
  kind TEXT NOT NULL,
  task_id TEXT NOT NULL,
  repo TEXT NOT NULL,
  step TEXT NOT NULL,
  model TEXT,
  skills TEXT NOT NULL,
  bytes INTEGER NOT NULL,
  created_at INTEGER NOT NULL,
  UNIQUE (tenant, key)
);
CREATE INDEX artifacts_by_tenant ON artifacts (tenant, id);
CREATE INDEX artifacts_by_task ON artifacts (tenant, task_id, id);
CREATE INDEX artifacts_by_kind ON artifacts (tenant, kind, id);
