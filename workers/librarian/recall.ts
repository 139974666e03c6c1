import type { StepContext } from "#core/agent/context.ts";
import type { CodeStep } from "#core/agent/define-agent.ts";
import { failureOf } from "#core/errors.ts";
import { withinBudget } from "#core/library/budget.ts";
import { chooseMemory, MAX_ENTRIES } from "#core/library/memory.ts";
import { LESSONS, MEMORY } from "#core/library/records.ts";
import type { Lesson, MemoryEntry } from "#core/library/schemas.ts";
import { similarity } from "#core/library/words.ts";
import { log } from "#core/log.ts";
import { runJob } from "#core/runner/client.ts";
import { clip } from "#core/text.ts";
import type { Env } from "./env.ts";
import { relatedWork } from "./related.ts";

const ANTIPATTERN_TOKENS = 1200;
const ALL = -1;

/** Those nearest to the request come first. Code enforces every pattern, also of those that do not fit here. */
function describeAntipatterns(lessons: Lesson[], request: string): string {
  const lines = lessons
    .map(({ title, body, pattern }) => {
      const enforced = pattern ? ` A patch that adds ${JSON.stringify(pattern)} is refused.` : "";
      const line = `- ${title}: ${clip(body, 500)}${enforced}`;
      return { line, nearness: similarity(line, request) };
    })
    .sort((a, b) => b.nearness - a.nearness)
    .map(({ line }) => line);
  return withinBudget(lines, ANTIPATTERN_TOKENS).join("\n");
}

/** An entry is retired while none of its files exists. It comes back with them, as when its branch is merged. */
async function stillTrue(
  { env, scope }: StepContext<Env>,
  commit: string,
  entries: MemoryEntry[],
): Promise<MemoryEntry[]> {
  const paths = [...new Set(entries.flatMap(({ files }) => files))];
  const { kinds } = paths.length ? await runJob(env.RUNNER, scope, "stat", { commit, paths }) : { kinds: [] };
  const present = new Set(paths.filter((_, index) => kinds[index] !== "missing" && kinds[index] !== "invalid"));
  const holds = ({ files }: MemoryEntry): boolean => !files.length || files.some((file) => present.has(file));
  const changes = entries.flatMap((entry) => {
    const status = holds(entry) ? "active" : "retired";
    return status === entry.status ? [] : [MEMORY.update(env, scope.tenant, { id: entry.id }, { status })];
  });
  if (changes.length) await env.RECORDS.batch(changes);
  return entries.filter(holds);
}

export const recall: CodeStep<"recall", Env> = async (input, context) => {
  const { env, scope } = context;
  const { tenant, repo, task } = scope;
  // Advice that cannot be had must not take the forbidden patterns with it.
  const without =
    <Value>(fallback: Value) =>
    (error: unknown): Value => {
      log("recall-incomplete", { tenant, task, error: failureOf(error).message });
      return fallback;
    };
  const related = relatedWork(env, scope, input).catch(without({ notes: "", history: "" }));
  const [accepted, remembered] = (await env.RECORDS.batch([
    LESSONS.select(env, tenant, { repo, kind: "antipattern", status: "accepted" }, ALL),
    MEMORY.select(env, tenant, { repo }, MAX_ENTRIES),
  ])) as [D1Result, D1Result];
  const lessons = LESSONS.parse(accepted);
  const entries = await stillTrue(context, input.commit, MEMORY.parse(remembered)).catch(without([]));
  return {
    ...(await related),
    antipatterns: describeAntipatterns(lessons, input.request),
    memory: chooseMemory(entries, input.request),
    forbidden_patterns: lessons.flatMap(({ pattern }) => pattern ?? []),
  };
};
