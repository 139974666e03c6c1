import { availableParallelism } from "node:os";
import pLimit from "p-limit";
import type { Proof } from "#core/schemas/proof.ts";
import type { TestRun } from "../../checks/project.ts";
import { breakageOf, cachedIf, resultsOf } from "../runs/bench.ts";
import { spliced } from "../source/syntax.ts";
import { idOf } from "../test-names.ts";
import type { Outcome, Trial } from "../trial.ts";
import { type Candidate, mutantsOf } from "./generate.ts";

const MOST_MUTANTS = 5;
/** No mutant starts after this long: the first once one is caught, the second while a refusal hangs on it. */
const TIME_BOX_MS = 6_000;
const LAST_CHANCE_MS = 90_000;
/** A mutant may take this many times as long as the patch did, and this much more, before it counts as hung. */
const SLOWDOWN = 4;
const GRACE_MS = 10_000;

/** Test files, and their passing run with the patch. */
export interface Pack {
  files: string[];
  run: TestRun;
}

type Fate = "caught" | "survived" | "invalid";

async function fateIn({ patched, packages }: Trial, tree: string, { files, run: green }: Pack): Promise<Fate> {
  const run = await patched.retest("", tree, { packages, files, deadlineMs: green.durationMs * SLOWDOWN + GRACE_MS });
  const lost = green.tests.filter(
    (test) => test.status === "passed" && resultsOf(run).get(idOf(test))?.status !== "passed",
  );
  if (lost.length === 0)
    return run.opaque.some(({ passed }) => !passed) && green.opaque.every(({ passed }) => passed)
      ? "invalid"
      : "survived";
  const isNoticed = lost.some(
    (test) =>
      resultsOf(run).get(idOf(test))?.status === "failed" || /hang|crash/.test(breakageOf(run, test.file)?.kind ?? ""),
  );
  return isNoticed ? "caught" : "invalid";
}

async function fateOf(trial: Trial, { mutant, splice }: Candidate, [own, ...others]: [Pack, ...Pack[]]): Promise<Fate> {
  const text = trial.files.find(({ path }) => path === mutant.file)?.after?.text ?? "";
  const tree = await trial.job.mirror.withFiles(
    trial.patched.tree,
    new Map([[mutant.file, Buffer.from(spliced(text, [splice]))]]),
  );
  const fate = await fateIn(trial, tree, own);
  if (fate !== "survived") return fate;
  // A changed line may be old behaviour too, which the old tests guard.
  for (const pack of others.filter(({ run }) => run.durationMs < TIME_BOX_MS)) {
    if ((await fateIn(trial, tree, pack)) === "caught") return "caught";
  }
  return "survived";
}

async function hunt(trial: Trial, packs: [Pack, ...Pack[]]): Promise<Proof["mutants"]> {
  const { telling, fallback } = mutantsOf(trial.files);
  const started = performance.now();
  const fates = new Map<Candidate, Fate>();
  const having = (fate: Fate): Candidate[] =>
    [...telling, ...fallback].filter((candidate) => fates.get(candidate) === fate);
  const release = (candidates: Candidate[]) =>
    pLimit(availableParallelism()).map(candidates.slice(0, MOST_MUTANTS), async (candidate) => {
      const box = having("caught").length > 0 ? TIME_BOX_MS : LAST_CHANCE_MS;
      if (performance.now() - started < box) fates.set(candidate, await fateOf(trial, candidate, packs));
    });
  await release(telling);
  if (having("caught").length === 0) await release(telling.slice(MOST_MUTANTS));
  // Breaking a function outright is noticed by the weakest test, so that is tried only where nothing else could be.
  for (const rank of new Set(fallback.map((candidate) => candidate.rank))) {
    if (fates.size === having("invalid").length) await release(fallback.filter((candidate) => candidate.rank === rank));
  }

  const [caught, survivors] = [having("caught").length, having("survived").map(({ mutant }) => mutant)];
  const ran = caught + survivors.length;
  const untried = Math.min(telling.length, MOST_MUTANTS) - fates.size;
  if (ran > 0) return { ran, caught, survivors, ...(untried > 0 && { note: `Time ran out before ${untried} more.` }) };
  const note =
    fates.size > 0
      ? "No mutant of the changed lines compiled and loaded."
      : "The changed lines offer nothing to mutate.";
  return { ran, caught, survivors, note };
}

/** Whether the tests notice when the changed lines are wrong. `packs` are tried in order. */
export async function judgeMutants(trial: Trial, offered: Pack[]): Promise<Outcome> {
  const none = (note: string): Outcome => ({ proof: { mutants: { ran: 0, caught: 0, survivors: [], note } } });
  if (trial.kind === "no-behaviour") return none("Mutants are run for changes of behaviour only.");
  const [own, ...others] = offered.filter(({ run }) => run.tests.some(({ status }) => status === "passed"));
  if (!own) {
    const isUnrun = mutantsOf(trial.files).telling.length > 0 && offered.every(({ run }) => run.opaque.length === 0);
    return {
      ...none("No test with a result could be run against mutants."),
      gaps: isUnrun ? ["No test runs the changed code."] : [],
    };
  }
  const packs: [Pack, ...Pack[]] = [own, ...others];
  const key = ["mutants", trial.base.tree, trial.patched.tree, packs.map(({ files }) => files)];
  const mutants = await cachedIf(
    trial.job,
    key,
    () => hunt(trial, packs),
    () => true,
  );
  const [first] = mutants.survivors;
  if (!first || mutants.caught > 0) return { proof: { mutants } };
  const lines = mutants.survivors
    .slice(0, MOST_MUTANTS)
    .map(({ file, line, original, replacement }) => `${file}:${line}: \`${original}\` to \`${replacement}\``);
  const message = ["The tests still pass after each of these changes to the code:", ...lines].join("\n");
  const suggestion = "Assert exact results, so that wrong code fails.";
  return {
    proof: { mutants },
    findings: [{ code: "tests-too-weak", message, file: first.file, line: first.line, suggestion }],
  };
}
