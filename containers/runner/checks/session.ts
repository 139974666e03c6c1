import { availableParallelism } from "node:os";
import * as z from "zod";
import type { CommandResult, Workspace } from "../context.ts";
import type { Config } from "./config.ts";
import { PROBES_DIR, placeProbes } from "./probes.ts";
import { startServices } from "./services.ts";
import type { Source } from "./source.ts";
import { quote } from "./text.ts";

/** How many suites, or processes of one suite, run side by side. */
export const WIDTH = Math.max(2, availableParallelism());

/** One test process, watched by `probes/supervise.cjs`. */
export interface Process {
  script: string;
  env?: Record<string, string>;
  /** Takes standard output as the report, and lines that match this as progress. Otherwise a probe writes the report. */
  progress?: string;
  /** Stops it once this many tests have finished. */
  enough?: number;
  /** It compiles or collects before its first sign of life, so it is given longer for that. */
  slowStart?: boolean;
}

const Outcome = z.object({
  exitCode: z.number().nullable(),
  /** Why the supervisor ended it. */
  stopped: z.enum(["hang", "service", "enough", "deadline"]).optional(),
  report: z.string(),
  output: z.string(),
});
export type Outcome = z.infer<typeof Outcome>;

export interface Supervision {
  probes?: string[];
  /** A coverage tool to run everything under, and a command to follow it. */
  wrapper?: string;
  after?: string;
  concurrency?: number;
}

interface RunOptions {
  services?: boolean;
  /** Stops it after a long silence. */
  mayHang?: boolean;
}

/** A workspace in which one suite or check runs, under one deadline. */
export interface Session {
  source: Source;
  workspace: Workspace;
  run(script: string, dir: string, options?: RunOptions): Promise<CommandResult>;
  supervise(
    processes: Process[],
    dir: string,
    options?: Supervision,
  ): Promise<{ outcomes: Outcome[]; result: CommandResult }>;
}

interface Setting {
  source: Source;
  workspace: Workspace;
  config: Config;
  activate(dir: string): string;
  deadlineMs: number;
  signal?: AbortSignal;
}

/** Time for the supervisor to write down what it has, after its own deadline. */
const GRACE_MS = 5000;
/** Silence says less than a lack of test results does, so it is borne longer. */
const SILENCE_FACTOR = 3;

export function openSession({ source, workspace, config, activate, deadlineMs, signal }: Setting): Session {
  // Time spent waiting for a free core is not held against it.
  let spentMs = 0;
  const remainingMs = () => Math.max(1, deadlineMs - spentMs);
  let rounds = 0;

  async function execute(script: string, dir: string, { services, mayHang }: RunOptions = {}, graceMs = 0) {
    const starts = services ? startServices(config.services) : [];
    if (starts.length > 0) await placeProbes(workspace, ["await-port.cjs"]);
    const result = await workspace.run({
      script: [activate(dir), ...starts, script].join("\n"),
      cwd: dir,
      env: { NO_COLOR: "1", ...config.env },
      deadlineMs: remainingMs() + graceMs,
      idleMs: mayHang ? SILENCE_FACTOR * config.deadlines.hang * 1000 : undefined,
      signal,
    });
    spentMs += result.durationMs;
    return result;
  }

  return {
    source,
    workspace,
    run: execute,
    async supervise(processes, dir, { probes = [], wrapper = "", after, concurrency: width = WIDTH } = {}) {
      const plan = `${PROBES_DIR}/round-${++rounds}`;
      await placeProbes(workspace, ["supervise.cjs", ...probes]);
      await workspace.write(
        plan,
        JSON.stringify({ processes, width, hangMs: config.deadlines.hang * 1000, deadlineMs: remainingMs() }),
      );
      const script = `${wrapper} node ${PROBES_DIR}/supervise.cjs ${quote(plan)}${after ? ` && ${after}` : ""}`;
      const result = await execute(script, dir, { services: true }, GRACE_MS);
      const outcomes: Outcome[] = [];
      for (const index of processes.keys()) {
        const written = await workspace.read(`${plan}.${index}.outcome`);
        const lost = { exitCode: result.exitCode, report: "", output: result.output };
        outcomes.push(
          readLines(Outcome, String(written))[0] ?? (result.timedOut ? { ...lost, stopped: "deadline" } : lost),
        );
      }
      return { outcomes, result };
    },
  };
}

/** The lines of JSON that fit `schema`. A process that was killed leaves half a line, and tests print what they like. */
export function readLines<Line>(schema: z.ZodType<Line>, text: string): Line[] {
  return text.split("\n").flatMap((line) => {
    if (!line.startsWith("{")) return [];
    try {
      return [schema.parse(JSON.parse(line))];
    } catch {
      return [];
    }
  });
}
