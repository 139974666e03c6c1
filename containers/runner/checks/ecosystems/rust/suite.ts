import { posix } from "node:path";
import * as z from "zod";
import type { Suite } from "../../ecosystem.ts";
import type { TestResult } from "../../project.ts";
import { type Outcome, readLines } from "../../session.ts";
import { isInside, type Source, treePath } from "../../source.ts";
import { type Broken, interruption } from "../../suites/events.ts";
import { quote } from "../../text.ts";

const Metadata = z.object({
  packages: z.array(
    z.object({
      manifest_path: z.string(),
      targets: z.array(
        z.object({
          kind: z.array(z.string()),
          name: z.string(),
          src_path: z.string(),
          test: z.boolean(),
          doctest: z.boolean(),
        }),
      ),
    }),
  ),
});

/** One test program: a library's, a binary's, an integration test, or the documentation's examples. */
interface Target {
  flag: string;
  entry: string;
  /** Tests that are not to run in the next round. */
  skip: string[];
}

function targetsOf(metadata: string, dir: string): Target[] | undefined {
  const crate = readLines(Metadata, metadata)[0]?.packages.find(
    ({ manifest_path }) => treePath(".", posix.dirname(manifest_path)) === dir,
  );
  return crate?.targets.flatMap(({ kind: [kind = ""], name, src_path, test, doctest }) => {
    const flag = /^(bin|test|example|bench)$/.test(kind) ? `--${kind} ${quote(name)}` : "--lib";
    return [...(test ? [flag] : []), ...(doctest ? ["--doc"] : [])].map((flag) => ({
      flag,
      entry: treePath(".", src_path),
      skip: [],
    }));
  });
}

/** The file of the innermost module that has one. */
function fileOf(source: Source, entry: string, name: string): string {
  const modules = name.split("::").slice(0, -1);
  const stems = modules.map((_, index) => posix.join(posix.dirname(entry), ...modules.slice(0, index + 1)));
  return stems.flatMap((stem) => [`${stem}.rs`, `${stem}/mod.rs`]).findLast(source.has) ?? entry;
}

/** Stable Rust has no other report than this text. On one thread, a test's name is printed before it starts. */
function read(outcome: Outcome, { flag, entry }: Target, source: Source, root: string) {
  const [listing = "", ...rest] = outcome.report.split(/^(?=failures:$|test result: )/m);
  const failures = new Map(
    [...rest.join("").matchAll(/^---- (.+) stdout ----\n(.*?)(?=^---- |^failures:$)/gms)].map(([, name, text]) => [
      name,
      text,
    ]),
  );
  // Examples in documentation come in several batches.
  const chunks = (flag === "--doc" ? outcome.report : listing).split(/^test (?=.+ \.\.\. )/m).slice(1);
  const results = chunks.map((chunk) => {
    const [, title = "", tail = ""] = /^(.+?) \.\.\. (.*)/s.exec(chunk) ?? [];
    const id = title.replace(/ - (should panic.*|compile( fail)?)$/, "");
    const verdict = (/^(ok|FAILED|ignored)\b/.exec(tail) ?? /(ok|FAILED)\s*$/.exec(tail))?.[1];
    const status = verdict === "ok" ? "passed" : verdict === "FAILED" ? "failed" : verdict ? "skipped" : "not-run";
    const doc = /^(.+?) - (.*?) ?\(line (\d+)\)$/.exec(id);
    const file = doc ? treePath(root, String(doc[1])) : fileOf(source, entry, id);
    const name = doc ? `doc > ${doc[2] || "module"}` : id.replaceAll("::", " > ");
    return {
      id,
      line: Number(doc?.[3] ?? 0),
      test: { file, name, status, message: failures.get(id) } satisfies TestResult,
    };
  });
  // They finish in any order, and those of one item are told apart by their order.
  return results.sort((a, b) => a.line - b.line);
}

export function cargoSuite(dir: string, root: string): Suite {
  return {
    runner: "cargo test",
    command: "cargo test",
    dir,
    owns: (file) => file.endsWith(".rs"),
    async run(session, { only, hangs }) {
      const { source } = session;
      const { output } = await session.run("cargo metadata --no-deps --format-version 1", dir);
      const all = targetsOf(output, dir);
      if (!all) return { broken: [{ file: dir, kind: "load", message: output }], log: output };
      const texts = new Map((await source.texts(only ?? [])).map((text, index) => [only?.[index], text]));
      const holds = ({ flag, entry }: Target, file: string) =>
        (file === entry || (isInside(posix.dirname(entry), file) && !all.some((other) => other.entry === file))) &&
        (flag.startsWith("--test") || (flag === "--doc" ? /```/ : /test/).test(texts.get(file) ?? ""));
      let targets = all.filter((target) => only?.some((file) => holds(target, file)) ?? true);
      const stuck = hangs.flatMap((hang) =>
        hang.stuck.map((name) => ({ file: hang.file, id: name.replaceAll(" > ", "::") })),
      );
      for (const target of targets)
        target.skip = stuck.filter(({ file, id }) => fileOf(source, target.entry, id) === file).map(({ id }) => id);

      const script = ({ flag, skip }: Target) => {
        const skipping = skip.length > 0 ? `-- --exact ${skip.map((id) => `--skip ${quote(id)}`).join(" ")}` : "";
        return `${flag === "--doc" ? "" : "RUST_TEST_THREADS=1"} cargo test --message-format=short ${flag} ${skipping}`;
      };
      const result = {
        tests: [] as TestResult[],
        broken: [] as Broken[],
        opaque: [] as { command: string; passed: boolean }[],
        log: "",
      };
      while (targets.length > 0) {
        const processes = targets.map((target) => ({
          script: script(target),
          progress: "^(test |running \\d|ok$|FAILED$)",
          slowStart: true,
        }));
        const { outcomes } = await session.supervise(processes, dir);
        targets = targets.filter((target, index) => {
          const outcome = outcomes[index] as Outcome;
          const log = outcome.output.replace(/^.*(\bwarning\b|^ +(Compiling|Finished|Blocking) ).*\n/gm, "");
          const results = read(outcome, target, source, root);
          result.log += log;
          result.tests.push(...results.map(({ test }) => test).filter(({ file }) => only?.includes(file) ?? true));
          if ((/^test result: /m.test(outcome.report) && !outcome.stopped) || /requires the features/.test(log))
            return false;

          const began = /^running \d+ test/m.test(outcome.report);
          if (!began && !outcome.stopped && /^ +Running /m.test(log)) {
            result.opaque.push({ command: `cargo test ${target.flag}`, passed: outcome.exitCode === 0 });
            return false;
          }
          const culprit = results.find(({ test }) => test.status === "not-run")?.test.file;
          const files = culprit ? [culprit] : (only?.filter((file) => holds(target, file)) ?? [target.entry]);
          result.broken.push(...files.map((file) => interruption(outcome, file, began, log)));
          target.skip.push(...results.map(({ id }) => id));
          return culprit !== undefined && outcome.stopped !== "deadline" && target.flag !== "--doc";
        });
      }
      return result;
    },
  };
}
