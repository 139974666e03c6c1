import artifacts from "./index/0001_artifacts.sql";
import search from "./index/0002_search.sql";
import core from "./records/0001_core.sql";
import forge from "./records/0002_forge.sql";
import library from "./records/0003_library.sql";
import sessions from "./records/0004_sessions.sql";
import operations from "./records/0005_operations.sql";

const RECORDS = {
  "0001_core.sql": core,
  "0002_forge.sql": forge,
  "0003_library.sql": library,
  "0004_sessions.sql": sessions,
  "0005_operations.sql": operations,
};
const INDEX = { "0001_artifacts.sql": artifacts, "0002_search.sql": search };

/** Uses wrangler's own table of applied migrations, so that `wrangler d1 migrations` agrees with it. */
async function apply(database: D1Database, migrations: Record<string, string>): Promise<void> {
  const [, applied] = await database.batch<{ name: string }>([
    database.prepare(
      "CREATE TABLE IF NOT EXISTS d1_migrations (id INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT UNIQUE, applied_at TIMESTAMP DEFAULT CURRENT_TIMESTAMP NOT NULL)",
    ),
    database.prepare("SELECT name FROM d1_migrations"),
  ]);
  const statements = Object.entries(migrations)
    .filter(([name]) => !applied?.results.some((row) => row.name === name))
    .flatMap(([name, sql]) => [
      ...sql
        .split(/;\s*$/m)
        .filter((statement) => statement.trim())
        .map((statement) => database.prepare(statement)),
      database.prepare("INSERT INTO d1_migrations (name) VALUES (?)").bind(name),
    ]);
  if (statements.length) await database.batch(statements);
}

export async function migrate(env: { RECORDS: D1Database; INDEX: D1Database }): Promise<void> {
  await Promise.all([apply(env.RECORDS, RECORDS), apply(env.INDEX, INDEX)]);
}
