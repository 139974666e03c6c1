import type { StorageEnv } from "../env.ts";
import type { Scope } from "../runner/job.ts";
import { Report, type SkillRef, type StepRequest, type Turn } from "../steps/turn.ts";
import { putArtifact, taskKey } from "../storage/artifacts.ts";

export interface StepContext<Env> {
  env: Env;
  scope: Scope;
  /** Names this run of the step. */
  step: string;
  /** Filled as the step goes, and sent back even if it fails. */
  report: Report;
  /** The skills that made this step's artifacts. */
  skills: SkillRef[];
  /** Stores an artifact of this task, and gives its key. */
  save(kind: string, body: unknown, key?: string): Promise<string>;
}

export interface TurnContext<Env, Memo = object> extends StepContext<Env> {
  turn: Turn;
  /** Kept from turn to turn. */
  memo: Partial<Memo>;
}

export function contextOf<Env extends StorageEnv>(env: Env, { scope, step, turn }: StepRequest): StepContext<Env> {
  const report = Report.parse({});
  const { tenant, repo, task = "" } = scope;
  const context: StepContext<Env> = {
    env,
    scope,
    step,
    report,
    skills: turn?.skills ?? [],
    async save(kind, body, chosenKey) {
      // A repeated turn writes the same keys again.
      const count = report.artifacts.filter((artifact) => artifact.kind === kind).length;
      const name = `${step}.${turn?.conversation.turns ?? 0}${count ? `.${count}` : ""}`;
      const key = chosenKey ?? taskKey(task, kind, `${name}.${typeof body === "string" ? "txt" : "json"}`);
      report.artifacts.push({ key, kind });
      const skills = Object.fromEntries(context.skills.map(({ name, hash }) => [name, hash]));
      await putArtifact(
        env,
        { tenant, repo, task_id: task, key, kind, step, model: turn?.model.model ?? null, skills },
        body,
      );
      return key;
    },
  };
  return context;
}
