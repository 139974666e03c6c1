import { setMaxListeners } from "node:events";
import { mkdtempSync } from "node:fs";
import { join } from "node:path";
import { AgentikasError, failureOf } from "#core/errors.ts";
import { describeProblems, validateTeam } from "#core/team/validate.ts";
import { confinement } from "../../containers/runner/confinement/canary.ts";
import { Repositories } from "../../containers/runner/jobs/repositories.ts";
import { removeAll } from "../../containers/runner/workspace/files.ts";
import type { Api } from "../api.ts";
import { type Attempt, attempt, type Conditions } from "../eval/attempt.ts";
import { makeFixture } from "../eval/fixture.ts";
import { openJudge } from "../eval/judge.ts";
import { type EvalTask, readList } from "../eval/list.ts";
import { describeResults, type Result, resultOf, summarise } from "../eval/results.ts";
import { type Instance, launch } from "../instance/launch.ts";
import { print } from "../operations/output.ts";
import { loadSettings, type Settings } from "../settings.ts";
import { readSkills } from "../skills.ts";
import { onInterrupt, styled } from "../terminal.ts";

interface Options {
  only?: string[];
  tier?: string[];
  minutes: string;
  json?: boolean;
}

interface Bench {
  api: Api;
  home: string;
  caches: Repositories;
  signal: AbortSignal;
  conditions: Conditions;
}

/** A setting that was ignored would make two runs look alike, so each is checked before anything starts. */
function conditionsOf({ tier = [], minutes }: Options, { skillsDir, models }: Settings): Conditions {
  const refusal = (message: string): AgentikasError => new AgentikasError("bad-setting", message);
  if (!models.ANTHROPIC_API_KEY && !models.LOCAL_LLM_URL)
    throw refusal("No model is configured. Set ANTHROPIC_API_KEY, or LOCAL_LLM_URL and LOCAL_LLM_MODEL.");
  if (!(Number(minutes) > 0)) throw refusal(`--minutes: "${minutes}" is not a positive number.`);
  const skills = readSkills(skillsDir);
  const { team, problems } = validateTeam(skills["team.yaml"] ?? "", Object.keys(skills));
  if (!team) throw refusal(describeProblems(problems));
  const names = Object.keys(team.tiers);
  const tiers = tier.map((given) => {
    const [, name = "", model] = /^([^=]+)=(\S+)$/.exec(given) ?? [];
    if (!names.includes(name)) throw refusal(`--tier ${given}: Write TIER=MODEL. The tiers are ${names.join(", ")}.`);
    return [name, model];
  });
  return { tiers: Object.fromEntries(tiers), minutes: Number(minutes) };
}

async function evaluateTask(task: EvalTask, { api, home, caches, signal, conditions }: Bench): Promise<Result> {
  const { name, request } = task;
  const say = (what: string): void => console.error(styled("dim", `${name}: ${what}`));
  let made: Attempt | undefined;
  try {
    say("checking that its hidden tests can judge it");
    const fixture = await makeFixture(task, join(home, "tasks", name));
    const judge = await openJudge(fixture, caches, signal);
    say("working");
    made = await attempt(api, fixture.origin, request, conditions);
    const { branch } = made.task;
    if (branch) say("judging");
    return resultOf(name, made, judge.expected, branch ? await judge.missedBy(branch) : undefined);
  } catch (error) {
    const reason = signal.aborted ? "Interrupted. What it had cost is not counted." : failureOf(error).message;
    return { name, outcome: "not-judged", reason, proven: null, ...made };
  }
}

/** Runs on an instance and a home of its own, since one that is running already has its own skills and models. */
export async function evaluate(list: string | undefined, options: Options): Promise<void> {
  const tasks = readList(list, options.only);
  const settings = loadSettings();
  const conditions = conditionsOf(options, settings);
  // The judge is a runner inside this process, and needs what one sets for itself.
  process.umask(0o022);
  setMaxListeners(0);

  const home = mkdtempSync(join(settings.home, "eval-"));
  const caches = new Repositories(join(home, "judge"));
  const stopped = new AbortController();
  const starting: Promise<Instance> = launch({ ...settings, home, port: 0 });
  let cleaning: Promise<void> | undefined;
  const cleanUp = (): Promise<void> => {
    cleaning ??= (async () => {
      stopped.abort();
      await (await starting.catch(() => undefined))?.stop();
      caches.close("");
      await removeAll(home);
    })();
    return cleaning;
  };
  onInterrupt(cleanUp, 130);

  try {
    const bench = { api: (await starting).api, home, caches, signal: stopped.signal, conditions };
    await confinement(caches.home);
    const results: Result[] = [];
    // One at a time, so that no task's time includes waiting for another.
    for (const task of tasks) if (!stopped.signal.aborted) results.push(await evaluateTask(task, bench));
    const summary = summarise(results);
    print(options, { ...summary, skills: settings.skillsDir, ...conditions, results }, describeResults(results));
    process.exitCode = stopped.signal.aborted ? 130 : summary.not_judged ? 1 : 0;
  } finally {
    await cleanUp();
  }
}
