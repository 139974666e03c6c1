import { withinBudget } from "#core/library/budget.ts";
import { facet, matching, withoutBreaks } from "#core/library/full-text.ts";
import { pathsIn, stemsOf, wordsOf } from "#core/library/words.ts";
import type { Scope } from "#core/runner/job.ts";
import type { StepInput } from "#core/steps/index.ts";
import { clip } from "#core/text.ts";
import type { Env } from "./env.ts";

const SHOWN = 3;
const CANDIDATES = 8;
const MAX_TERMS = 12;
const NOTES_TOKENS = 1800;
const HISTORY_TOKENS = 2000;

interface Hit {
  text: string;
  brief: string | null;
  proof: string | null;
  merged: number | null;
}

const newest = (kind: string): string =>
  `(SELECT key FROM artifacts INDEXED BY artifacts_by_task
    WHERE tenant = ?1 AND task_id = hit.task_id AND kind = '${kind}' ORDER BY id DESC LIMIT 1)`;

const BEST = `
  SELECT text, ${newest("brief")} AS brief, ${newest("proof")} AS proof,
         (SELECT merged FROM outcomes WHERE tenant = ?1 AND task_id = hit.task_id) AS merged
  FROM (SELECT rowid AS id, bm25(artifact_text, 1, 1, 0) AS score FROM artifact_text WHERE artifact_text MATCH ?2
        ORDER BY score, rowid DESC LIMIT ${CANDIDATES}) AS best
  CROSS JOIN artifacts AS hit ON hit.id = best.id CROSS JOIN artifact_text ON artifact_text.rowid = best.id
  WHERE hit.tenant = ?1 ORDER BY score, best.id DESC`;

function describePast({ text, brief, proof, merged }: Hit, artifactsUrl: string): string {
  const links = Object.entries({ Brief: brief, Proof: proof }).flatMap(([label, key]) =>
    key ? [`${label} link: ${artifactsUrl}/${key}`] : [],
  );
  const fate = merged === null ? [] : [merged ? "It was merged." : "It was closed without merging."];
  return [clip(text, 1200), ...fate, ...links].join("\n");
}

/** Reflections and published tasks of this repository that are about the same thing as the request. */
export async function relatedWork(
  { INDEX }: Pick<Env, "INDEX">,
  { tenant, repo }: Scope,
  { request, public_url }: Pick<StepInput<"recall">, "request" | "public_url">,
): Promise<{ notes: string; history: string }> {
  const terms = [...new Set([...pathsIn(request), ...wordsOf(request)])].slice(0, MAX_TERMS);
  if (!terms.length) return { notes: "", history: "" };
  const found = await INDEX.batch<Hit>(
    ["reflection", "published"].map((shelf) =>
      INDEX.prepare(BEST).bind(tenant, matching([facet(tenant, shelf, repo)], terms, "OR")),
    ),
  );
  const [reflections = [], published = []] = found.map(({ results }) =>
    results.map((hit) => ({ ...hit, text: withoutBreaks(hit.text) })),
  );
  const words = stemsOf(request);
  // One word in common is chance.
  const notes = reflections
    .filter(({ text }) => stemsOf(text).intersection(words).size >= Math.min(2, words.size))
    .map(({ text }) => `- ${text}`);
  const history = published.map((hit) => describePast(hit, `${public_url}/t/${tenant}/artifacts`));
  return {
    notes: withinBudget(notes.slice(0, SHOWN), NOTES_TOKENS).join("\n"),
    history: withinBudget(history.slice(0, SHOWN), HISTORY_TOKENS).join("\n\n"),
  };
}
