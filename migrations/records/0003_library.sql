CREATE TABLE lessons (
  tenant TEXT NOT NULL,
  id TEXT NOT NULL,
  kind TEXT NOT NULL,
  status TEXT NOT NULL,
  repo TEXT NOT NULL,
  title TEXT NOT NULL,
  body TEXT NOT NULL,
  evidence_artifacts TEXT NOT NULL,
  pattern TEXT,
  skill TEXT,
  diff TEXT,
  task_id TEXT,
  pass_id TEXT NOT NULL,
  created_at INTEGER NOT NULL,
  decided_at INTEGER,
  PRIMARY KEY (tenant, id)
);
CREATE INDEX lessons_in_force ON lessons (tenant, repo, kind, status);

CREATE TABLE memory (
  tenant TEXT NOT NULL,
  id TEXT NOT NULL,
  repo TEXT NOT NULL,
  persona TEXT NOT NULL,
  status TEXT NOT NULL,
  author TEXT NOT NULL,
  text TEXT NOT NULL,
  tags TEXT NOT NULL,
  files TEXT NOT NULL,
  task_id TEXT,
  created_at INTEGER NOT NULL,
  PRIMARY KEY (tenant, id)
);
CREATE INDEX memory_by_repo ON memory (tenant, repo, created_at);

CREATE TABLE backlog (
  tenant TEXT NOT NULL,
  id TEXT NOT NULL,
  repo TEXT NOT NULL,
  status TEXT NOT NULL,
  text TEXT NOT NULL,
  noticed_in TEXT NOT NULL,
  task_id TEXT,
  created_at INTEGER NOT NULL,
  PRIMARY KEY (tenant, id)
);
CREATE INDEX backlog_by_repo ON backlog (tenant, repo, created_at);

-- A tenant's newest pass, and when one was last asked for.
CREATE TABLE passes (
  tenant TEXT PRIMARY KEY,
  task_id TEXT,
  tried_at INTEGER NOT NULL
);
