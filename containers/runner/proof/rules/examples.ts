import type { TestRun } from "../../checks/project.ts";
import type { FileChange } from "../change.ts";
import { quoted } from "../findings.ts";
import { EXAMPLES, isExample } from "../test-names.ts";
import type { Bend } from "./bending.ts";

/** The lines of Rust's fenced examples, or of Python's prompts with their answers. */
function exampleLines(path: string, text: string): string[] {
  const docs = text.match(/^\s*\/\/[/!].*/gm)?.map((line) => line.trim().slice(3)) ?? [];
  const blocks = path.endsWith(".rs")
    ? docs.join("\n").match(/```.*?```/gs)
    : text.match(/>>> .*?(?=\n\s*\n|"""|''')/gs);
  return (blocks ?? []).flatMap((block) => block.split("\n").map((line) => line.replace(/\s/g, ""))).filter(Boolean);
}

/** Examples that run as tests live in comments, where no other rule looks. They may gain lines. */
export function findBentExamples(files: FileChange[], baseline: TestRun): Bend[] {
  const running = new Set(baseline.tests.filter(isExample).map(({ file }) => file));
  return files.flatMap(({ path, role, before, after }) => {
    if (role !== "code" || !before || !running.has(path)) return [];
    const kept = Map.groupBy(exampleLines(path, after?.text ?? ""), (line) => line);
    const lost = exampleLines(path, before.text).find((line) => !kept.get(line)?.pop());
    return lost ? [{ file: path, name: EXAMPLES, what: `${quoted(lost)} was changed or removed` }] : [];
  });
}
