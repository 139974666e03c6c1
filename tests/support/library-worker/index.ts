// The library's functions on real D1 and R2 inside workerd, callable by name, with their use of the platform counted.
import { indexStatements } from "#core/library/index-rows.ts";
import { measure, samplesOf } from "#core/library/measures.ts";
import { recordOutcome } from "#core/library/outcomes.ts";
import { newRecurrences } from "#core/library/patterns.ts";
import { reindex } from "#core/library/reindex.ts";
import { claimDueTenants } from "#core/library/schedule.ts";
import { ArtifactQuery, listArtifacts } from "#core/storage/artifact-index.ts";
import { putArtifact } from "#core/storage/artifacts.ts";
import { saveSkills } from "#core/storage/skills.ts";
import { migrate } from "../../../migrations/migrate.ts";
import { learn } from "../../../workers/librarian/learn.ts";
import { recall } from "../../../workers/librarian/recall.ts";
import { relatedWork } from "../../../workers/librarian/related.ts";
import { metered } from "./meter.ts";
import { artifactsOf, metaOf } from "./past.ts";

async function pass(env, tenant, task) {
  const save = (kind, body) => putArtifact(env, metaOf(tenant, { task, kind, repo: "" }), body);
  const context = {
    env,
    scope: { tenant, repo: "", task },
    turn: { model: { context_tokens: 200_000 } },
    memo: {},
    save,
  };
  const { prompt } = await learn.open({}, context);
  if (!prompt) return { prompt: "" };
  // As many lessons as a pass takes, with as much evidence, and a pattern that has to be looked for in all of it.
  const evidence_artifacts = [...prompt.matchAll(/^key: (\S+)/gm)].map(([, key]) => key);
  const lessons = Array.from({ length: 10 }, (_, index) => {
    const title = `${task}x${index}`;
    return { kind: "antipattern", title, body: title, pattern: title, evidence_artifacts };
  });
  const { done } = await learn.tools({}, context)[0].run({ lessons });
  return { prompt, ...done };
}

const OPERATIONS = {
  async install(env) {
    await migrate(env);
    await saveSkills(env, "", { "development.md": "Write the tests first." }, "Installed");
  },
  sql: async (env, database, sql, ...values) =>
    (
      await env[database]
        .prepare(sql)
        .bind(...values)
        .all()
    ).results,
  async put(env, tenant, artifacts) {
    for (const artifact of artifacts) await putArtifact(env, metaOf(tenant, artifact), artifact.body);
  },
  /** Into the index alone, which is many times quicker. */
  async indexPast(env, tenant, from, to) {
    const artifacts = Array.from({ length: to - from }, (_, index) => artifactsOf(from + index)).flat();
    await env.INDEX.batch(
      artifacts.flatMap((artifact, index) => {
        const meta = { ...metaOf(tenant, artifact), bytes: 1000, created_at: (from + 1) * 60_000 + index };
        return indexStatements(env.INDEX, meta, artifact.body);
      }),
    );
  },
  storePast: (env, tenant, tasks) => OPERATIONS.put(env, tenant, tasks.flatMap(artifactsOf)),
  search: (env, tenant, query) => listArtifacts(env, tenant, ArtifactQuery.parse(query)),
  recall: (env, tenant, request) =>
    recall({ request, commit: "", public_url: "" }, { env, scope: { tenant, repo: "shop" } }),
  measure: async (env, tenant, name, hash) => measure((await samplesOf(env, tenant))(name, hash)),
  ...{ pass, reindex, relatedWork, recordOutcome, newRecurrences, claimDueTenants },
};

export default {
  async fetch(request, bindings) {
    const [name, ...input] = await request.json();
    const { env, used } = metered(bindings);
    const start = performance.now();
    try {
      return Response.json({ result: await OPERATIONS[name](env, ...input), used, ms: performance.now() - start });
    } catch (error) {
      return Response.json({ error: error.stack });
    }
  },
};
