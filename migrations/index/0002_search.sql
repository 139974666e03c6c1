-- A row has the id of its artifact. `parts` holds the words within its identifiers.
-- `facets` holds a token for each filter, so that filters use the full-text index too.
CREATE VIRTUAL TABLE artifact_text USING fts5 (text, parts, facets, tenant UNINDEXED, tokenize = 'porter unicode61 remove_diacritics 2');

-- That a task showed a pattern, and in which artifact it first did.
CREATE TABLE signals (
  tenant TEXT NOT NULL,
  repo TEXT NOT NULL,
  signature TEXT NOT NULL,
  task_id TEXT NOT NULL,
  artifact_id INTEGER NOT NULL,
  PRIMARY KEY (tenant, repo, signature, task_id)
);
CREATE INDEX signals_by_age ON signals (tenant, repo, signature, artifact_id);

-- How many tasks showed a pattern, and how many had when a pass last read it.
CREATE TABLE patterns (
  tenant TEXT NOT NULL,
  repo TEXT NOT NULL,
  signature TEXT NOT NULL,
  tasks INTEGER NOT NULL,
  seen INTEGER NOT NULL,
  first_at INTEGER NOT NULL,
  PRIMARY KEY (tenant, repo, signature)
);
CREATE INDEX patterns_due ON patterns (tenant, first_at) WHERE tasks > 1 AND tasks > seen;

-- From a task's newest summary.
CREATE TABLE task_facts (
  tenant TEXT NOT NULL,
  task_id TEXT NOT NULL,
  seq INTEGER NOT NULL,
  counts INTEGER NOT NULL,
  ended_badly INTEGER NOT NULL,
  passed_first INTEGER NOT NULL,
  attempts INTEGER NOT NULL,
  briefs_sent_back INTEGER NOT NULL,
  usd REAL NOT NULL,
  skills TEXT NOT NULL,
  PRIMARY KEY (tenant, task_id)
);

CREATE TABLE outcomes (
  tenant TEXT NOT NULL,
  task_id TEXT NOT NULL,
  merged INTEGER NOT NULL,
  PRIMARY KEY (tenant, task_id)
);
