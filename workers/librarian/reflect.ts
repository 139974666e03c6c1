import * as z from "zod";
import type { TurnContext } from "#core/agent/context.ts";
import type { ModelStep } from "#core/agent/define-agent.ts";
import { tool } from "#core/agent/tool.ts";
import { shortHash } from "#core/hash.ts";
import { remember } from "#core/library/memory.ts";
import { type MemoryEntry, MemoryText } from "#core/library/schemas.ts";
import { pathsOf } from "#core/schemas/brief.ts";
import type { TaskView } from "#core/schemas/task.ts";
import type { StepOutput } from "#core/steps/index.ts";
import { bullets, clip, headline, paragraphs, tagged } from "#core/text.ts";
import type { Env } from "./env.ts";

const MAX_WORDS = 199;
const MAX_CHARS = 1300;
const MAX_ENTRIES = 2;
const MAX_FILES = 40;

const Reflection = z.object({
  reflection: z.string().trim().min(1).describe("Under 200 words."),
  memory: z.array(z.object({ text: z.string(), tags: z.array(z.string()), files: z.array(z.string()) })).default([]),
});

interface Memo {
  about: string;
  /** What memory may cite. */
  files: string[];
  personas: string[];
}

const wentCleanly = ({ findings, corrections, briefs_sent_back }: TaskView): boolean =>
  !findings.length && !corrections.length && !briefs_sent_back;

function describe(task: TaskView, files: string[]): string {
  const lines = (texts: string[]): string => bullets(texts.slice(-8).map((text) => clip(text, 500)));
  const attempts = task.attempts.slice(-6).map(({ patch, findings }) => {
    const refusals = findings.slice(0, 4).map(({ code, message }) => `  ${code}: ${clip(message, 400)}`);
    return [headline(patch.summary, 200), ...(refusals.length ? refusals : ["  passed"])].join("\n");
  });
  return paragraphs(
    tagged("request", clip(task.request, 2000)),
    tagged("plan", task.brief && lines([task.brief.feature_summary, ...task.brief.decisions])),
    tagged(
      "briefs-refused",
      lines(task.findings.filter(({ code }) => code === "brief-invalid").map(({ message }) => message)),
    ),
    tagged("attempts", bullets(attempts)),
    tagged("review", lines(task.ledger.map(({ file, message, status }) => `${file} ${message} (${status})`))),
    tagged("people-said", lines(task.corrections)),
    tagged("files", bullets(files)),
    `The task was ${task.state}.`,
  );
}

async function keep(
  context: TurnContext<Env, Memo>,
  written: z.infer<typeof Reflection>,
): Promise<StepOutput<"reflect">> {
  const { tenant, repo, task = "" } = context.scope;
  const { about = "", files = [], personas = [] } = context.memo;
  const reflection = written.reflection.split(/\s+/).slice(0, MAX_WORDS).join(" ").slice(0, MAX_CHARS).toWellFormed();
  const entries = written.memory.slice(0, MAX_ENTRIES).flatMap((entry) => {
    const cited = entry.files.filter((file) => files.includes(file)).slice(0, 4);
    const { data } = MemoryText.safeParse({ text: entry.text, tags: entry.tags.slice(0, 8), files: cited });
    // What is tied to no file could never be retired.
    if (!data || !cited.length) return [];
    return personas.map(
      (persona): MemoryEntry => ({
        ...data,
        ...{ id: shortHash([task, persona, data.text]), repo, persona, task_id: task, created_at: Date.now() },
        status: "active",
        author: "model",
      }),
    );
  });
  await context.save("reflection", { about, reflection, files });
  await remember(context.env, tenant, repo, entries);
  return {};
}

export const reflect: ModelStep<"reflect", Env, Memo> = {
  maxTurns: 2,
  effort: "low",
  async open({ task }, { turn, memo }) {
    if (wentCleanly(task) || turn.model.mode === "mock") return { done: {} };
    const { brief, steps, title } = task;
    const files = [...new Set(brief ? [brief.follow_pattern.reference_file, ...pathsOf(brief)] : [])].slice(
      0,
      MAX_FILES,
    );
    const personas = [...new Set(steps.flatMap(({ skill, persona }) => (skill === "develop" && persona) || []))];
    Object.assign(memo, { about: title, files, personas });
    return { prompt: describe(task, files) };
  },
  tools: (_input, context) => [
    tool("submit_reflection", "Hand in what the task taught.", Reflection, async (written) => ({
      text: "Received.",
      done: await keep(context, written),
    })),
  ],
  fromText: (reflection, context) => keep(context, { reflection, memory: [] }),
};
