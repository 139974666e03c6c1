import { isOperationsPath } from "#core/policy/approval.ts";
import { isDocPath, isStylePath, isTestPath } from "#core/policy/paths.ts";
import { type DevelopmentBrief, pathsOf } from "#core/schemas/brief.ts";
import type { Proof } from "#core/schemas/proof.ts";
import type { Flow } from "#core/schemas/triage.ts";
import { changesCode, changesTests, type FileChange } from "./change.ts";
import { holdsInlineTests } from "./source/inline-tests.ts";

export type Kind = Pick<Proof, "kind" | "kind_reason"> & { gaps?: string[] };

const NOUNS = { code: "comments or layout", test: "tests", doc: "docs", style: "styles", manifest: "manifests" };

/** Triage and the diff decide which proof applies. Nothing that the developer says has a part in it. */
export function kindOf(flow: Flow, brief: DevelopmentBrief, files: FileChange[]): Kind {
  if (flow === "refactor" || flow === "upgrade") {
    return {
      kind: "no-behaviour",
      kind_reason: `Triage classed the request as ${flow === "upgrade" ? "an" : "a"} ${flow}.`,
    };
  }
  const code = files.find(changesCode) ?? files.find(({ role }) => role === "manifest");
  const changed = files.filter((file) => changesCode(file) || file.role === "manifest").map(({ path }) => path);
  if (code && !brief.test_scenarios.length && changed.every(isOperationsPath)) {
    return {
      kind: "no-behaviour",
      kind_reason: "The patch changes how the code is built or deployed, not the code.",
      gaps: [`No test here exercises ${changed.join(", ")}.`],
    };
  }
  if (code) return { kind: "behaviour", kind_reason: `The patch changes ${code.path}.` };

  // Otherwise a developer could dodge red and green by leaving the code out.
  const onlyTests = (path: string): boolean =>
    holdsInlineTests(path) && files.some((file) => file.path === path && changesTests(file));
  const planned = pathsOf(brief).find(
    (path) => !isTestPath(path) && !isDocPath(path) && !isStylePath(path) && !onlyTests(path),
  );
  if (planned && flow !== "docs" && brief.test_scenarios.length > 0) {
    return { kind: "behaviour", kind_reason: `The brief plans a change of behaviour in ${planned}.` };
  }
  const parts = new Set(files.map((file) => NOUNS[changesTests(file) ? "test" : file.role]));
  const what = parts.size > 0 ? `only ${new Intl.ListFormat("en").format(parts)}` : "nothing";
  return { kind: "no-behaviour", kind_reason: `The patch changes ${what}.` };
}
