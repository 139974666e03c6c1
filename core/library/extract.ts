import * as z from "zod";
import { DevelopmentBrief, pathsOf } from "../schemas/brief.ts";
import { Proof } from "../schemas/proof.ts";
import { bullets, headline } from "../text.ts";
import { Summary } from "./summary.ts";
import { pathsIn, phrasesOf } from "./words.ts";

/** What the index keeps of an artifact's body. */
export interface Extract {
  text: string;
  files: string[];
  /** `source: what`. Two tasks that share one have something in common. */
  signatures: string[];
}

const PHRASES_PER_TEXT = 12;

const phrases = (source: string, texts: string[]): string[] =>
  texts.flatMap((text) =>
    phrasesOf(text)
      .slice(0, PHRASES_PER_TEXT)
      .map((phrase) => `${source}: ${phrase}`),
  );

const Remark = z.object({ message: z.string(), file: z.string().optional() });
const Refusal = Remark.extend({ code: z.string() });

/** A failure without what differs from task to task: paths, numbers, and the name of a test that the task wrote. */
export function failureSignature({ code, message }: z.infer<typeof Refusal>): string {
  let text = message.split("\n", 2).join(" ").slice(0, 400);
  if (code !== "regression") text = text.replace(/^"[^"]*"/, "TEST");
  // The quoted part of this one is the mistake itself.
  if (code === "forbidden-pattern") return `failure: ${code} ${headline(text.replace(/^[^"]*/, ""), 120)}`;
  for (const path of pathsIn(text)) text = text.replaceAll(path, "FILE");
  return `failure: ${code} ${headline(text.replace(/\d+/g, "N").replace(/\s+/g, " "), 120)}`;
}

const remarks = (found: z.infer<typeof Remark>[]): Omit<Extract, "signatures"> => ({
  text: bullets(found.map(({ file, message }) => (file ? `${file}: ${message}` : message))),
  files: found.flatMap(({ file }) => file || []),
});

const labelled = (fields: Record<string, string | string[] | null>): string =>
  Object.entries(fields)
    .filter(([, value]) => value?.length)
    .map(([label, value]) => `${label}: ${[value].flat().join("; ")}`)
    .join("\n");

function stringsIn(value: unknown): string[] {
  if (typeof value === "string") return [value];
  return value && typeof value === "object" ? Object.values(value).flatMap(stringsIn) : [];
}

type Extractor = (body: unknown) => Partial<Extract> | undefined;

/** A body of another shape is listed but not searchable: the index must never fail a task. */
const reading =
  <Schema extends z.ZodType>(schema: Schema, read: (body: z.output<Schema>) => Partial<Extract>): Extractor =>
  (body) => {
    const { success, data } = schema.safeParse(body);
    return success ? read(data) : undefined;
  };

const prose: Extractor = (body) => ({ text: stringsIn(body).join("\n") });

/** Transcripts, logs and maps are large and repeat the rest, so they are absent. */
const EXTRACTORS: Record<string, Extractor> = {
  brief: reading(DevelopmentBrief, (brief) => ({
    text: labelled({
      Plan: brief.feature_summary,
      Decisions: brief.decisions,
      Files: [...brief.files_to_create, ...brief.files_to_modify].map((file) => stringsIn(file).join(" ")),
      Criteria: brief.acceptance_criteria,
      Scenarios: brief.test_scenarios.map(({ name }) => name),
      "Out of scope": brief.out_of_scope,
    }),
    files: pathsOf(brief),
    signatures: phrases("decision", brief.decisions),
  })),
  patch: reading(
    z.object({ summary: z.string(), patch: z.object({ files: z.array(z.object({ path: z.string() })) }) }),
    ({ summary, patch }) => {
      const files = patch.files.map(({ path }) => path);
      return { text: labelled({ Patch: summary, Files: files }), files };
    },
  ),
  proof: reading(Proof.pick({ verdict: true, gaps: true, scenarios: true }), ({ verdict, gaps, scenarios }) => ({
    text: labelled({ Verdict: verdict, Scenarios: scenarios.map(({ name }) => name), Gaps: gaps }),
    files: scenarios.map(({ file }) => file),
  })),
  failures: reading(z.object({ findings: z.array(Refusal) }), ({ findings }) => ({
    ...remarks(findings.map((finding) => ({ ...finding, message: `${finding.message} (${finding.code})` }))),
    signatures: findings.flatMap((finding) => [failureSignature(finding), `failure: ${finding.code}`]),
  })),
  review: reading(
    z.object({
      findings: z.array(Remark),
      criteria: z.array(z.object({ verdict: z.string(), evidence: z.string() })).default([]),
    }),
    ({ findings, criteria }) => {
      const unmet = criteria
        .filter(({ verdict }) => verdict === "unmet")
        .map(({ evidence }) => ({ message: evidence }));
      const found = [...findings, ...unmet];
      const messages = found.map(({ message }) => message);
      return { ...remarks(found), signatures: phrases("review", messages) };
    },
  ),
  ledger: reading(z.object({ entries: z.array(Remark) }), ({ entries }) => remarks(entries)),
  summary: reading(Summary, (task) => ({
    text: labelled({
      Request: headline(task.request.replace(/\s+/g, " "), 500),
      Plan: task.plan,
      Decisions: task.decisions,
      "Asked to change": task.corrections,
      "Brief refused": task.brief_refusals,
      Published: task.pull_request_url ?? task.branch,
      Proof: task.proof,
      Files: task.files,
    }),
    files: task.files,
    signatures: [
      ...phrases("asked to change", task.corrections),
      ...task.brief_refusals.map((message) => failureSignature({ code: "brief-invalid", message })),
    ],
  })),
  reflection: reading(z.object({ about: z.string(), reflection: z.string(), files: z.array(z.string()) }), (note) => ({
    text: `On "${note.about}": ${note.reflection}`,
    files: note.files,
  })),
  outcome: reading(z.object({ outcome: z.string(), title: z.string() }), ({ outcome, title }) => ({
    text: `The pull request was ${outcome}: ${title}`,
    signatures: outcome === "closed" ? ["closed: without merging"] : [],
  })),
  research: prose,
  answer: prose,
  "decision-memo": prose,
  "explorer-report": prose,
};

export const hasText = (kind: string): boolean => Object.hasOwn(EXTRACTORS, kind);

const TEXT_CHARS = 8000;
const MAX_SIGNATURES = 48;

export function extract(kind: string, body: unknown): Extract {
  const { text = "", files = [], signatures = [] } = EXTRACTORS[kind]?.(body) ?? {};
  return {
    text: text.slice(0, TEXT_CHARS),
    files: [...new Set(files)],
    signatures: [...new Set(signatures)].slice(0, MAX_SIGNATURES),
  };
}
