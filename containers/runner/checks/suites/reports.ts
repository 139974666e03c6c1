import { XMLParser } from "fast-xml-parser";
import { Parser, type Result } from "tap-parser";
import type { TestResult } from "../project.ts";
import { type Source, type Table, table, treePath } from "../source.ts";

const xml = new XMLParser({
  ignoreAttributes: false,
  attributeNamePrefix: "",
  parseTagValue: false,
  htmlEntities: true,
  isArray: (name, _path, _leaf, isAttribute) => !isAttribute && /^(testsuites?|testcase|failure|error)$/.test(name),
});

const children = (node: Table, name: string): Table[] =>
  [node[name] ?? []].flat().map((child) => (typeof child === "string" ? { "#text": child } : table(child)));

export function readJunit(text: string, dir: string, source: Source): TestResult[] {
  const files = new Map<string, string>();
  /** Java and its kin name a class where others name a file. */
  function fileOfClass(name: string): string {
    const stem = `/${name.replace(/\$.*/, "").replaceAll(".", "/")}.`;
    if (!files.has(name)) files.set(name, source.paths.find((path) => `/${path}`.includes(stem)) ?? "");
    return files.get(name) as string;
  }

  function visit(node: Table): TestResult[] {
    const own = children(node, "testcase").map((test): TestResult => {
      const [problem] = [...children(test, "failure"), ...children(test, "error")];
      const group = String(test.classname ?? node.name ?? "");
      const named = test.file ?? node.file ?? (source.has(treePath(dir, group)) ? group : undefined);
      return {
        file: named ? treePath(dir, String(named)) : group && fileOfClass(group),
        name: [group === named ? "" : group, test.name].filter(Boolean).join(" > "),
        status: problem ? "failed" : "skipped" in test ? "skipped" : "passed",
        message: problem && [problem.message, problem["#text"]].filter(Boolean).join("\n"),
      };
    });
    return [...own, ...[...children(node, "testsuites"), ...children(node, "testsuite")].flatMap(visit)];
  }

  try {
    return visit(xml.parse(text));
  } catch {
    return [];
  }
}

/** Undefined unless the output is TAP that ran to its plan: part of a run says nothing about the rest. */
export function readTap(output: string): TestResult[] | undefined {
  if (!/^1\.\.\d+/m.test(output)) return undefined;
  const tests: TestResult[] = [];
  let complete = false;
  const parser = new Parser({ flat: true }, ({ failures }) => {
    complete = !failures.some((failure) => typeof failure === "object" && failure.tapError);
  });
  parser.on("assert", ({ ok, skip, todo, name, diag }: Result) => {
    const status = skip || todo ? "skipped" : ok ? "passed" : "failed";
    tests.push({ file: "", name, status, message: ok || !diag ? undefined : JSON.stringify(diag) });
  });
  parser.end(output);
  return complete ? tests : undefined;
}
