import { extract } from "#core/library/extract.ts";
import type { Example, Recurrence } from "#core/library/patterns.ts";
import { linesOf } from "#core/policy/diff.ts";
import type { Patch } from "#core/schemas/patch.ts";
import { findArtifact } from "#core/storage/artifacts.ts";
import { clip, paragraphs, tagged } from "#core/text.ts";
import type { Env } from "./env.ts";

/** A larger patch is not read: many are open at once, and a Worker has 128 MB. */
const PATCH_BYTES = 300_000;
const ARTIFACT_CHARS = 800;
const CODE_CHARS = 900;

export interface Work extends Example {
  /** Name to hash, as JSON. */
  skills: string;
}

/** The briefs, patches and summaries of these tasks, newest first. */
export async function workOf(env: Env, tenant: string, tasks: string[]): Promise<Work[]> {
  const { results } = await env.INDEX.prepare(
    `SELECT id, key, kind, task_id, skills FROM artifacts INDEXED BY artifacts_by_task
     WHERE tenant = ? AND task_id IN (SELECT value FROM json_each(?)) AND kind IN ('brief', 'patch', 'summary')
       AND bytes < ${PATCH_BYTES} ORDER BY id DESC`,
  )
    .bind(tenant, JSON.stringify(tasks))
    .all<Work>();
  return results;
}

/** The lines, by file, that were added by the patch which an artifact is about: its task's last before it. */
export async function linesAdded(
  env: Env,
  tenant: string,
  work: Work[],
  { id, task_id }: Example,
): Promise<[string, string[]][]> {
  const key = work.find((other) => other.kind === "patch" && other.task_id === task_id && other.id <= id)?.key;
  const body = key && (await findArtifact<{ patch: Patch }>(env, tenant, key));
  return [...(body ? linesOf(body.patch) : [])].map(([file, lines]) => [
    file,
    lines.filter(({ sign }) => sign === "+").map(({ text }) => text),
  ]);
}

async function describeExample(env: Env, tenant: string, work: Work[], example: Example): Promise<string> {
  const read = async ({ kind, key }: Example): Promise<ReturnType<typeof extract>> =>
    extract(kind, await findArtifact(env, tenant, key));
  // That a pull request was closed says little without what it was.
  const summary =
    example.kind === "outcome" && work.find(({ kind, task_id }) => kind === "summary" && task_id === example.task_id);
  const [{ text, files }, context, added] = await Promise.all([
    read(example),
    summary ? read(summary) : undefined,
    example.kind === "brief" ? [] : linesAdded(env, tenant, work, example),
  ]);
  if (!text) return "";
  const code = added
    .sort(([a], [b]) => Number(files.includes(b)) - Number(files.includes(a)))
    .map(([file, lines]) => [`=== ${file}`, ...lines].join("\n"))
    .join("\n");
  const said = clip(paragraphs(text, context?.text), ARTIFACT_CHARS);
  return tagged("artifact", paragraphs(`key: ${example.key}`, said, tagged("added-code", clip(code, CODE_CHARS))));
}

/** For a prompt. Nothing, where fewer than two of the examples are still stored. */
export async function describeRecurrence(
  env: Env,
  tenant: string,
  work: Work[],
  { repo, patterns, examples }: Recurrence,
): Promise<string> {
  const artifacts = (await Promise.all(examples.map((example) => describeExample(env, tenant, work, example)))).filter(
    Boolean,
  );
  const shared = patterns.slice(0, 6).map(({ signature, tasks }) => `${signature} (${tasks} tasks)`);
  return artifacts.length < 2 ? "" : tagged("recurrence", [`repository: ${repo}`, ...shared, ...artifacts].join("\n"));
}
