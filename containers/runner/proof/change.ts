import { diffArrays } from "diff";
import { LIMITS } from "#core/limits.ts";
import { isDocPath, isLockfile, isManifest, isStylePath, isTestPath } from "#core/policy/paths.ts";
import type { Patch } from "#core/schemas/patch.ts";
import type { Mirror } from "../context.ts";
import { codeOnly, holdsInlineTests, testsOnly } from "./source/inline-tests.ts";
import { parseSource, type Source, type Syntax, shapeOf } from "./source/syntax.ts";

export type Role = "code" | "test" | "doc" | "style" | "manifest";

export interface Version {
  bytes: Buffer;
  text: string;
  source?: Source;
  /** What of it is tests and what supports them: all of a test file, or the test items of a Rust file. */
  tests?: Syntax;
  /** What of it is the product. */
  code?: Syntax;
}

export interface FileChange {
  path: string;
  role: Role;
  before?: Version;
  after?: Version;
  /** By line number in `after`. A line whose line end alone changed is not among them. */
  added: Map<number, string>;
}

const DIFF_DEADLINE_MS = 2000;

function roleOf(path: string, known: ReadonlyMap<string, Role>): Role {
  if (isManifest(path) || isLockfile(path)) return "manifest";
  const role = known.get(path);
  if (role) return role;
  if (isTestPath(path)) return "test";
  if (isDocPath(path)) return "doc";
  return isStylePath(path) ? "style" : "code";
}

async function versionOf(path: string, role: Role, bytes: Buffer | undefined): Promise<Version | undefined> {
  if (!bytes) return undefined;
  const text = bytes.length > LIMITS.fileBytes ? "" : bytes.toString();
  const source = text || bytes.length === 0 ? await parseSource(path, text) : undefined;
  if (!source) return { bytes, text };
  if (role === "test") return { bytes, text, source, tests: source.root };
  if (!holdsInlineTests(path)) return { bytes, text, source, code: source.root };
  const code = await parseSource(path, codeOnly(text, source));
  return { bytes, text, source, tests: testsOnly(source.root), code: code?.root };
}

function addedLines(before: string, after: string): Map<number, string> {
  const lines = after.split(/\r?\n/);
  const parts = diffArrays(before.split(/\r?\n/), lines, { timeout: DIFF_DEADLINE_MS });
  const added = new Map<number, string>();
  let line = 1;
  for (const part of parts ?? [{ value: lines, added: true, removed: false }]) {
    if (part.removed) continue;
    for (const text of part.value) {
      if (part.added) added.set(line, text);
      line += 1;
    }
  }
  return added;
}

/** Each file of `patch` on both sides. `known` has the roles that a file's name does not tell. */
export function readChange(
  mirror: Mirror,
  trees: { base: string; patched: string },
  patch: Patch,
  known: ReadonlyMap<string, Role>,
): Promise<FileChange[]> {
  return Promise.all(
    patch.files.map(async ({ path }) => {
      const role = roleOf(path, known);
      const read = async (tree: string) => versionOf(path, role, await mirror.read(tree, path));
      const [before, after] = await Promise.all([read(trees.base), read(trees.patched)]);
      return { path, role, before, after, added: addedLines(before?.text ?? "", after?.text ?? "") };
    }),
  );
}

const shapeOrNothing = (node: Syntax | undefined): string => node?.children.map(shapeOf).join(" ") ?? "";

/** Whether the product's code changed in more than comments and layout. */
export function changesCode({ role, before, after }: FileChange): boolean {
  if (role !== "code") return false;
  if (!before?.source?.whole || !after?.source?.whole) return true;
  // Equal bytes mean another mode. A hole in an array is the one place where a comma means something.
  const holes = ({ text }: Version): number | undefined => text.match(/[[,]\s*,/g)?.length;
  return (
    before.bytes.equals(after.bytes) ||
    holes(before) !== holes(after) ||
    shapeOrNothing(before.code) !== shapeOrNothing(after.code)
  );
}

export const changesTests = ({ role, before, after }: FileChange): boolean =>
  role === "test" || shapeOrNothing(before?.tests) !== shapeOrNothing(after?.tests);
