// All that an installation stores, as JSON and back.

const OWN_SCHEMA =
  "SELECT type, name, sql FROM sqlite_master WHERE sql IS NOT NULL AND name NOT GLOB '_cf_*' AND name NOT GLOB '__miniflare*' AND name NOT GLOB 'sqlite_*'";

/** A full-text table makes its own shadow tables again. */
const withoutShadows = (schema) =>
  schema.filter(
    ({ name }) => !schema.some((other) => /^CREATE VIRTUAL/.test(other.sql) && name.startsWith(`${other.name}_`)),
  );

const rowsQuery = ({ name, sql }) => `SELECT ${/^CREATE VIRTUAL/.test(sql) ? "rowid, " : ""}* FROM "${name}"`;

function* statementsOf(tables) {
  for (const { name, sql, rows = [] } of tables) {
    yield [sql.replace(/^CREATE (\w+ )?(TABLE|INDEX) (IF NOT EXISTS )?/, "CREATE $1$2 IF NOT EXISTS "), []];
    for (const row of rows) {
      const columns = Object.keys(row);
      const names = columns.map((column) => `"${column}"`);
      yield [`INSERT INTO "${name}" (${names}) VALUES (${columns.map(() => "?")})`, Object.values(row)];
    }
  }
}

export const dumpObject = ({ sql, kv }) => ({
  values: Object.fromEntries(kv.list()),
  tables: [...sql.exec(OWN_SCHEMA)].map((entry) => ({
    ...entry,
    rows: entry.type === "table" ? [...sql.exec(rowsQuery(entry))] : undefined,
  })),
});

export async function loadObject(storage, { values, tables }) {
  await storage.deleteAll();
  for (const [key, value] of Object.entries(values)) storage.kv.put(key, value);
  for (const [sql, bound] of statementsOf(tables)) storage.sql.exec(sql, ...bound);
}

export async function dumpDatabase(database) {
  const tables = withoutShadows((await database.prepare(OWN_SCHEMA).all()).results);
  const filled = tables.filter(({ type }) => type === "table");
  const results = await database.batch(filled.map((table) => database.prepare(rowsQuery(table))));
  for (const [index, table] of filled.entries()) table.rows = results[index].results;
  return tables;
}

export async function dumpBucket(bucket, prefix = "") {
  const { objects } = await bucket.list({ prefix });
  const read = async ({ key }) => {
    const object = await bucket.get(key);
    const { customMetadata, httpMetadata } = object;
    return { key, customMetadata, httpMetadata, text: await object.text() };
  };
  return Promise.all(objects.map(read));
}

/** `objects` are the names of Durable Objects, by binding. */
export async function dumpAll(env, objects) {
  const dumps = Object.entries(objects).flatMap(([binding, names]) =>
    names.map(async (name) => ({ binding, name, ...JSON.parse(await env[binding].getByName(name).dump()) })),
  );
  return {
    RECORDS: await dumpDatabase(env.RECORDS),
    INDEX: await dumpDatabase(env.INDEX),
    ARTIFACTS: await dumpBucket(env.ARTIFACTS),
    objects: await Promise.all(dumps),
  };
}

export async function loadAll(env, stored) {
  for (const name of ["RECORDS", "INDEX"]) {
    await env[name].batch([...statementsOf(stored[name])].map(([sql, bound]) => env[name].prepare(sql).bind(...bound)));
  }
  for (const { key, text, ...metadata } of stored.ARTIFACTS) await env.ARTIFACTS.put(key, text, metadata);
  for (const { binding, name, ...object } of stored.objects)
    await env[binding]
      .getByName(name)
      .load(JSON.stringify(object))
      .then(undefined, (error) => {
        if (!error.message.includes("Loaded.")) throw error;
      });
}
