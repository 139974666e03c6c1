/** The tables that hold tenants' rows. They are asked of the database, so that a new one cannot be missed. */
export async function tenantTables(database: D1Database): Promise<string[]> {
  const { results } = await database
    .prepare("SELECT name FROM sqlite_master WHERE type = 'table' AND sql LIKE '%tenant%' ORDER BY name")
    .all<{ name: string }>();
  const columns = await database.batch<{ name: string }>(
    results.map(({ name }) => database.prepare(`PRAGMA table_info("${name}")`)),
  );
  return results
    .filter((_, index) => columns[index]?.results.some(({ name }) => name === "tenant"))
    .map(({ name }) => name);
}
