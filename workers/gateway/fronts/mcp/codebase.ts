import { codebaseUrl } from "#core/agent/codebase-url.ts";
import { runJob } from "#core/runner/client.ts";
import { loadRepo, type Repo } from "#core/tenants/repos.ts";
import type { Env } from "../../env.ts";
import type { FrontCall } from "../front.ts";

/** An editor asks in bursts, and each look at a branch is a round trip to the origin. */
const HEAD_MS = 30_000;
const MAX_HEADS = 1000;
const heads = new Map<string, { commit: string; until: number }>();

async function headOf(env: Env, { tenant, name, url, base_branch }: Repo): Promise<string> {
  const key = JSON.stringify([tenant, name, url, base_branch]);
  const known = heads.get(key);
  if (known && known.until > Date.now()) return known.commit;
  const { commit } = await runJob(env.READER, { tenant, repo: name }, "resolve", { branch: base_branch });
  if (heads.size >= MAX_HEADS) heads.clear();
  heads.set(key, { commit, until: Date.now() + HEAD_MS });
  return commit;
}

/** The Codebase MCP trusts its URL, so that is built afresh. Only the body and the protocol's headers are the caller's. */
export async function serveCodebase({ env, c, tenant }: FrontCall, name: string, commit?: string): Promise<Response> {
  const repo = await loadRepo(env, tenant.id, name);
  const url = codebaseUrl({ tenant: tenant.id, repo: repo.name }, { commit: commit ?? (await headOf(env, repo)) });
  const headers = [...c.req.raw.headers].filter(([header]) => /^(accept|content-type|mcp-.+)$/.test(header));
  return env.CODEBASE.fetch(url, { method: "POST", headers, body: await c.req.arrayBuffer() });
}
