import { join } from "node:path";
import { createTestHarness } from "wrangler";

const database = (binding) => ({ binding, database_name: binding, database_id: binding });

export async function startLibrary() {
  // Nothing here may reach the network.
  Object.assign(process.env, {
    WRANGLER_SEND_METRICS: "false",
    CLOUDFLARE_CF_FETCH_ENABLED: "false",
    X_LOCAL_OBSERVABILITY: "false",
    X_LOCAL_EXPLORER: "false",
  });
  const config = {
    name: "library",
    main: join(import.meta.dirname, "index.ts"),
    compatibility_date: "2026-12-01",
    compatibility_flags: ["nodejs_compat"],
    d1_databases: [database("INDEX"), database("RECORDS")],
    r2_buckets: [{ binding: "ARTIFACTS", bucket_name: "artifacts" }],
  };
  const server = createTestHarness({ workers: [{ config }] });
  await server.listen();
  /** Gives `{ result, used, ms }`. */
  async function measured(...call) {
    const answer = await (await server.fetch("/", { method: "POST", body: JSON.stringify(call) })).json();
    if (answer.error) throw new Error(answer.error);
    return answer;
  }
  await measured("install");
  return { measured, call: async (...call) => (await measured(...call)).result, stop: () => server.close() };
}
