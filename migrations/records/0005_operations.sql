-- Tenants whose deletion has begun. The health sweep finishes it.
CREATE TABLE deletions (
  tenant TEXT PRIMARY KEY,
  created_at INTEGER NOT NULL
);

-- The health sweep visits a task until it has seen its newest version at rest, with every event delivered.
ALTER TABLE tasks ADD COLUMN swept_version INTEGER NOT NULL DEFAULT -1;
ALTER TABLE tasks ADD COLUMN swept_at INTEGER NOT NULL DEFAULT 0;
CREATE INDEX tasks_to_sweep ON tasks (swept_at) WHERE swept_version < version;
