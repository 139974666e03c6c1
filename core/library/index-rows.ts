import * as z from "zod";
import type { ArtifactMeta } from "../storage/artifact-index.ts";
import { extract, hasText } from "./extract.ts";
import { facet, partsOf, withBreaks } from "./full-text.ts";
import { Summary } from "./summary.ts";

// Every statement here can be repeated, and artifacts can come in any order. So a rebuild gives the same index.

type Statement = [sql: string, ...values: unknown[]];

/** The body of a `pass` artifact, as far as the index goes: how many tasks each pattern had when it was read. */
export const Seen = z.object({
  seen: z.array(z.object({ repo: z.string(), signature: z.string(), tasks: z.number() })),
});

const ARTIFACT_ID = "(SELECT id FROM artifacts WHERE tenant = ?1 AND key = ?2)";

/** An id is the time in microseconds, so that order by id is order by age in a rebuilt index too. */
const listing = (meta: ArtifactMeta): Statement => [
  `INSERT OR IGNORE INTO artifacts (id, tenant, key, kind, task_id, repo, step, model, skills, bytes, created_at)
   VALUES (coalesce((SELECT max(id) + 1 FROM artifacts WHERE id BETWEEN ?10 * 1000 AND ?10 * 1000 + 999), ?10 * 1000),
           ?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10)`,
  ...[meta.tenant, meta.key, meta.kind, meta.task_id, meta.repo, meta.step, meta.model],
  ...[JSON.stringify(meta.skills), meta.bytes, meta.created_at],
];

/** A file is found by its path, its name, and each folder above it. */
function namesOf(path: string): string[] {
  const parts = path.split("/");
  return [parts.at(-1) ?? "", ...parts.map((_, index) => parts.slice(0, index + 1).join("/"))];
}

function fullText(
  { tenant, key, kind, task_id, repo }: ArtifactMeta,
  text: string,
  files: string[],
  shelf: string,
): Statement {
  const filters = [
    [],
    ["kind", kind],
    ["task", task_id],
    [shelf, repo],
    ...[...new Set(files.flatMap(namesOf))].map((name) => ["file", name.normalize("NFC")]),
  ];
  return [
    `INSERT OR REPLACE INTO artifact_text (rowid, tenant, text, parts, facets) VALUES (${ARTIFACT_ID}, ?1, ?3, ?4, ?5)`,
    ...[tenant, key, withBreaks(text), partsOf(text), filters.map((filter) => facet(tenant, ...filter)).join(" ")],
  ];
}

function signals({ tenant, key, repo, task_id, created_at }: ArtifactMeta, signatures: string[]): Statement[] {
  const list = JSON.stringify(signatures.map((signature) => signature.toWellFormed()));
  return [
    [
      `INSERT INTO patterns SELECT ?1, ?2, value, 1, 0, ?5 FROM json_each(?4)
       WHERE NOT EXISTS (SELECT 1 FROM signals WHERE tenant = ?1 AND repo = ?2 AND signature = value AND task_id = ?3)
       ON CONFLICT DO UPDATE SET tasks = tasks + 1, first_at = min(first_at, ?5)`,
      ...[tenant, repo, task_id, list, created_at],
    ],
    [
      `INSERT INTO signals SELECT ?1, ?3, value, ?4, ${ARTIFACT_ID} FROM json_each(?5) WHERE true
       ON CONFLICT DO UPDATE SET artifact_id = excluded.artifact_id WHERE excluded.artifact_id < artifact_id`,
      ...[tenant, key, repo, task_id, list],
    ],
  ];
}

/** Waiting for one of these says nothing about the work. */
const NEUTRAL_WAITS = ["clarification", "obstacle", "approval"];

function facts({ tenant, task_id }: ArtifactMeta, task: Summary): Statement {
  const counts = !NEUTRAL_WAITS.includes(task.waiting_for ?? "");
  return [
    `INSERT OR REPLACE INTO task_facts SELECT ?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10
     WHERE NOT EXISTS (SELECT 1 FROM task_facts WHERE tenant = ?1 AND task_id = ?2 AND seq > ?3)`,
    ...[tenant, task_id, task.seq, Number(counts), Number(task.state !== "completed"), Number(task.passed_first)],
    ...[task.attempts, task.briefs_sent_back, task.usd, JSON.stringify(task.skills)],
  ];
}

const outcome = ({ tenant, task_id }: ArtifactMeta, body: unknown): Statement => [
  "INSERT INTO outcomes VALUES (?1, ?2, ?3) ON CONFLICT DO UPDATE SET merged = max(merged, ?3)",
  ...[tenant, task_id, Number(z.object({ outcome: z.literal("merged") }).safeParse(body).success)],
];

const seen = ({ tenant, created_at }: ArtifactMeta, body: unknown): Statement => [
  `INSERT INTO patterns SELECT ?1, value ->> 'repo', value ->> 'signature', 0, value ->> 'tasks', ?3 FROM json_each(?2)
   WHERE true ON CONFLICT DO UPDATE SET seen = max(seen, excluded.seen)`,
  ...[tenant, JSON.stringify(Seen.safeParse(body).data?.seen ?? []), created_at],
];

export const needsBody = (kind: string): boolean => kind === "pass" || hasText(kind);

/** All that the index holds about one artifact. */
export function indexStatements(index: D1Database, meta: ArtifactMeta, body: unknown): D1PreparedStatement[] {
  const { text, files, signatures } = extract(meta.kind, body);
  const summary = meta.kind === "summary" ? Summary.safeParse(body).data : undefined;
  const statements = [listing(meta)];
  if (text) statements.push(fullText(meta, text, files, summary?.branch ? "published" : meta.kind));
  if (signatures.length) statements.push(...signals(meta, signatures));
  if (summary) statements.push(facts(meta, summary));
  if (meta.kind === "outcome") statements.push(outcome(meta, body));
  if (meta.kind === "pass") statements.push(seen(meta, body));
  return statements.map(([sql, ...values]) => index.prepare(sql).bind(...values));
}
