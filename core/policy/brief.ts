import { LIMITS } from "../limits.ts";
import type { OutputOf } from "../runner/operations.ts";
import { type DevelopmentBrief, pathsOf } from "../schemas/brief.ts";
import type { Flow } from "../schemas/triage.ts";
import { isOperationsPath } from "./approval.ts";
import { isDocPath, isLockfile, isStylePath, isTestPath } from "./paths.ts";

type Kind = OutputOf<"stat">["kinds"][number];

/** Every path whose place in the tree `checkBrief` needs. */
export const pathsToCheck = (brief: DevelopmentBrief): string[] => [
  ...new Set([
    brief.follow_pattern.reference_file,
    ...pathsOf(brief),
    ...brief.tests_to_change.map(({ file }) => file),
  ]),
];

function changesBehaviour(brief: DevelopmentBrief, flow: Flow): boolean {
  if (flow === "refactor" || flow === "upgrade") return false;
  return pathsOf(brief).some((path) => ![isDocPath, isStylePath, isTestPath, isOperationsPath].some((is) => is(path)));
}

/** Why the brief cannot be accepted; nothing if it can. */
export function checkBrief(
  brief: DevelopmentBrief,
  rules: { flow: Flow; operations: boolean },
  kinds: ReadonlyMap<string, Kind>,
): string[] {
  const paths = pathsOf(brief);
  const mustBeFile = (what: string, path: string): string | false => {
    const kind = kinds.get(path);
    return kind !== "file" && `${what} ${path} ${kind === "missing" ? "does not exist" : `is not a file (${kind})`}.`;
  };
  const ids = brief.test_scenarios.map(({ id }) => id);
  const counted = paths.filter((path) => !isLockfile(path)).length;
  return [
    mustBeFile("The reference file", brief.follow_pattern.reference_file),
    ...brief.files_to_modify.map(({ path }) => mustBeFile("The file to modify", path)),
    ...brief.tests_to_change.map(({ file }) => mustBeFile("The file in tests_to_change", file)),
    ...brief.files_to_create.map(({ path }) => {
      const kind = kinds.get(path);
      if (kind === "invalid") return `The file to create ${path} is not a path inside the repository.`;
      return kind !== "missing" && `The file to create ${path} already exists; list it in files_to_modify.`;
    }),
    !paths.length && "The brief names no file to create or modify.",
    counted > LIMITS.patchFiles && `The brief names ${counted} files; a patch can hold ${LIMITS.patchFiles}.`,
    !ids.length && changesBehaviour(brief, rules.flow) && "A change of behaviour needs at least one test scenario.",
    new Set(ids).size < ids.length && "Two test scenarios share an id.",
    ...paths.map(
      (path) =>
        !rules.operations && isOperationsPath(path) && `This team may not change operations files such as ${path}.`,
    ),
  ].filter((reason) => typeof reason === "string");
}
