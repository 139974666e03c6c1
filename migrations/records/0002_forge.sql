CREATE TABLE channels (
  tenant TEXT NOT NULL,
  name TEXT NOT NULL,
  secrets TEXT NOT NULL,
  disabled INTEGER NOT NULL DEFAULT 0,
  PRIMARY KEY (tenant, name)
);

-- How far each task's events have gone to each channel.
CREATE TABLE channel_deliveries (
  tenant TEXT NOT NULL,
  task_id TEXT NOT NULL,
  channel TEXT NOT NULL,
  seq INTEGER NOT NULL,
  PRIMARY KEY (tenant, task_id, channel)
);

-- A row with no comment_id is a comment that may or may not have been made.
CREATE TABLE forge_comments (
  tenant TEXT NOT NULL,
  key TEXT NOT NULL,
  comment_id INTEGER,
  hash TEXT,
  PRIMARY KEY (tenant, key)
);

-- Webhook deliveries. One whose work is done keeps its id and loses its event.
CREATE TABLE forge_events (
  tenant TEXT NOT NULL,
  id TEXT NOT NULL,
  repo TEXT NOT NULL,
  thread INTEGER NOT NULL,
  event TEXT,
  tries INTEGER NOT NULL DEFAULT 0,
  due_at INTEGER NOT NULL DEFAULT 0,
  leased_until INTEGER NOT NULL DEFAULT 0,
  problem TEXT,
  created_at INTEGER NOT NULL,
  PRIMARY KEY (tenant, id)
);
CREATE INDEX forge_events_open ON forge_events (tenant, repo, thread) WHERE event IS NOT NULL;
CREATE INDEX forge_events_by_age ON forge_events (created_at);

-- Tasks that were started from a thread. `pull` is the pull request that a follow-up adds to.
CREATE TABLE forge_tasks (
  tenant TEXT NOT NULL,
  task_id TEXT NOT NULL,
  repo TEXT NOT NULL,
  thread INTEGER NOT NULL,
  pull INTEGER,
  is_round INTEGER NOT NULL,
  PRIMARY KEY (tenant, task_id)
);
CREATE INDEX forge_tasks_by_thread ON forge_tasks (tenant, repo, thread);
CREATE INDEX forge_tasks_by_pull ON forge_tasks (tenant, repo, pull);

-- Questions that were asked on a thread, so that answers given in chat stay there.
CREATE TABLE forge_questions (
  tenant TEXT NOT NULL,
  key TEXT NOT NULL,
  task_id TEXT NOT NULL,
  thread INTEGER NOT NULL,
  answer_seq INTEGER,
  PRIMARY KEY (tenant, task_id, key)
);

-- The pull requests that Agentikas opened.
CREATE TABLE forge_pulls (
  tenant TEXT NOT NULL,
  repo TEXT NOT NULL,
  number INTEGER NOT NULL,
  task_id TEXT NOT NULL,
  thread INTEGER,
  url TEXT NOT NULL,
  branch TEXT NOT NULL,
  base_branch TEXT NOT NULL,
  state TEXT NOT NULL,
  head TEXT NOT NULL,
  head_seen_at INTEGER NOT NULL,
  pushed TEXT NOT NULL,
  proven INTEGER NOT NULL,
  merges_cleanly TEXT,
  swept_at INTEGER NOT NULL DEFAULT 0,
  PRIMARY KEY (tenant, repo, number)
);
CREATE INDEX forge_pulls_open ON forge_pulls (swept_at) WHERE state = 'open';
