import { posix } from "node:path";
import * as z from "zod";
import type { Suite, SuiteRequest } from "../../ecosystem.ts";
import type { TestResult } from "../../project.ts";
import { type Outcome, readLines } from "../../session.ts";
import { isInside, relativeTo, type Source } from "../../source.ts";
import { type Broken, interruption } from "../../suites/events.ts";
import { quote } from "../../text.ts";

const GoEvent = z.object({ Action: z.string(), Test: z.string().optional(), Output: z.string().optional() });
const STATUSES: Record<string, TestResult["status"]> = { pass: "passed", fail: "failed", skip: "skipped" };
const PROGRESS = '"Action":"(start|run|pass|fail|skip)"|"Output":"(PASS|FAIL)';

/** Go names no file in its report, so each test function is looked up where it is declared. */
interface GoPackage {
  dir: string;
  fileOf: Map<string, string>;
  /** Functions that still have to run. */
  due: string[];
}

async function packagesOf(source: Source, files: string[], { only, except }: SuiteRequest): Promise<GoPackage[]> {
  const texts = await source.texts(files);
  const byDir = Map.groupBy(files.entries(), ([, file]) => posix.dirname(file));
  return [...byDir].map(([dir, members]) => {
    const declared = members.flatMap(([index, file]) =>
      [...String(texts[index]).matchAll(/^func ((?:Test|Example|Fuzz)[^\s(]*)\s*\(/gm)].map(
        ([, name]) => [String(name), file] as const,
      ),
    );
    const wanted = declared.filter(
      ([name, file]) => name !== "TestMain" && (only?.includes(file) ?? !except.includes(file)),
    );
    return { dir, fileOf: new Map(declared), due: wanted.map(([name]) => name) };
  });
}

function read(outcome: Outcome, { dir, fileOf, due }: GoPackage) {
  const states = new Map<string, { action: string; output: string }>();
  let output = "";
  for (const { Action, Test, Output = "" } of readLines(GoEvent, outcome.report)) {
    const state = states.get(Test ?? "") ?? { action: "run", output: "" };
    if (!Test) output += Output;
    else if (Action !== "output") states.set(Test, { ...state, action: Action });
    else if (!/^\s*(===|---) /.test(Output))
      states.set(Test, { ...state, output: (state.output + Output).slice(0, 16_000) });
  }
  output += outcome.output;
  const finished = !outcome.stopped && /^(PASS|FAIL)$/m.test(output);
  const top = (name: string) => name.replace(/\/.*/s, "");
  // A parallel test that was still waiting for its turn has done nothing wrong, and gets another.
  const reached = [...states].filter(([name]) => states.get(top(name))?.action !== "pause");
  const tests = reached.map(([name, { action, output }]): TestResult => {
    const status = STATUSES[action] ?? "not-run";
    return {
      file: fileOf.get(top(name)) ?? "",
      name: name.replaceAll("/", " > "),
      status,
      message: status === "failed" ? output : undefined,
    };
  });
  const panicked = reached.some(([, state]) => state.action === "fail" && /^panic: /m.test(state.output + output));
  const left = finished && !panicked ? [] : due.filter((name) => !reached.some(([other]) => other === name));
  const stuck = reached.filter(([, { action }]) => !STATUSES[action]);
  const retry = left.length < due.length && outcome.stopped !== "deadline";
  const blamed = [...stuck.map(([name]) => top(name)), ...(retry ? [] : left)].map((name) => fileOf.get(name) ?? dir);
  const detail = stuck.map(([, state]) => state.output).join("") + output;
  const broken = [...new Set(blamed)].map((file) => interruption(outcome, file, states.size > 0, detail));
  if (finished && outcome.exitCode && !tests.some(({ status }) => status === "failed"))
    broken.push({ file: dir, kind: "crash", message: output });
  const excluded =
    /build constraints exclude all Go files/.test(output) &&
    output.includes(`/work/${dir === "." ? "" : dir}`.replace(/\/$/, ""));
  return { tests, broken: excluded ? [] : broken, output, due: retry ? left : [] };
}

/** One `go test` per package. After a panic or a hang, it is started again for the tests that are left. */
export function goSuite(dir: string, nested: string[]): Suite {
  const owns = (file: string) =>
    file.endsWith("_test.go") &&
    !/(^|\/)([_.]|testdata\/|vendor\/)/.test(relativeTo(dir, file)) &&
    !nested.some((other) => isInside(other, file));
  return {
    runner: "go test",
    command: "go test ./...",
    dir,
    owns,
    async run(session, request) {
      const files = session.source.under(dir).filter(owns);
      const result = { tests: [] as TestResult[], broken: [] as Broken[], log: "" };
      const script = ({ dir: folder, due, fileOf }: GoPackage) => {
        const stuck = request.hangs.filter(({ file }) => posix.dirname(file) === folder).flatMap((hang) => hang.stuck);
        const leaves = stuck.filter((name) => !stuck.some((other) => other.startsWith(`${name} > `)));
        const exactly = (name: string) =>
          name
            .split(" > ")
            .map((part) => `^${part.replace(/[^\w\s]/g, "\\$&")}$`)
            .join("/");
        const run =
          due.length < fileOf.size - Number(fileOf.has("TestMain")) ? `-run ${quote(`^(${due.join("|")})$`)}` : "";
        const skip = leaves.length > 0 ? `-skip ${quote(leaves.map(exactly).join("|"))}` : "";
        return `go test -json -count=1 -timeout=0 ${run} ${skip} ${quote(`./${posix.relative(dir, folder)}`)}`;
      };

      let packages = await packagesOf(session.source, files, request);
      for (;;) {
        packages = packages.filter(({ due }) => due.length > 0);
        if (packages.length === 0) return result;
        const { outcomes } = await session.supervise(
          packages.map((each) => ({ script: script(each), progress: PROGRESS, slowStart: true })),
          dir,
        );
        for (const [index, each] of packages.entries()) {
          const { tests, broken, output, due } = read(outcomes[index] as Outcome, each);
          result.tests.push(...tests);
          result.broken.push(...broken);
          result.log += output;
          each.due = due;
        }
      }
    },
  };
}
