import { LRUCache } from "lru-cache";
import type { API } from "typescript/async";
import { readTexts, type Tree } from "../codebase/tree.ts";
import { languageOf } from "../syntax/parse.ts";
import type { Graph } from "./graph.ts";
import { LANGUAGES } from "./languages.ts";
import { type Compiled, compile } from "./program.ts";
import { withoutRemarks } from "./remarks.ts";

/** Past this much TypeScript and JavaScript, references are matched by name. */
const MAX_SOURCE_BYTES = 48 * 1024 * 1024;
const IDLE_MS = 2 * 60_000;
const DEADLINE_MS = 60_000;

interface Session {
  api: API;
  compiled: Promise<Compiled>;
  users: number;
}

export function isScript(path: string): boolean {
  const language = languageOf(path);
  return language !== undefined && LANGUAGES[language].imports === LANGUAGES.javascript.imports;
}

/** The cache counts as a user, so a compiler stops once it is evicted and its last question is answered. */
function release(session: Session): void {
  if (--session.users === 0) session.api.close().catch(() => {});
}

const sessions = new LRUCache<string, Session>({
  max: 2,
  ttl: IDLE_MS,
  ttlAutopurge: true,
  updateAgeOnGet: true,
  dispose: release,
});

export const stopCompilers = (): void => sessions.clear();

/** Undefined when the tree is too large for the compiler, or the compiler fails or takes too long on it. */
export async function withCompiler<Result>(
  tree: Tree,
  graph: Graph,
  use: (compiled: Compiled) => Promise<Result>,
): Promise<Result | undefined> {
  const { API } = await import("typescript/async");
  const key = `${tree.job.cacheDir}\0${tree.id}`;
  let session = sessions.get(key);
  if (!session) {
    const codeOf = (path: string): string => graph.files.get(path)?.code ?? "";
    const scripts = [...tree.entries.values()].filter(({ path }) => isScript(path) && codeOf(path));
    if (scripts.reduce((bytes, { size }) => bytes + size, 0) > MAX_SOURCE_BYTES) return undefined;
    const api = new API({ cwd: "/", runExternalCode: false, useCaseSensitiveFileNames: true });
    const compiled = readTexts(tree, scripts).then((texts) => {
      const lean = scripts.map(({ path }, index) => [path, withoutRemarks(texts[index] ?? "", codeOf(path))] as const);
      return compile(api, graph, new Map(lean));
    });
    session = { api, compiled, users: 1 };
    sessions.set(key, session);
  }

  const late = Promise.withResolvers<never>();
  const timer = setTimeout(() => late.reject(new Error("no answer in time")), DEADLINE_MS);
  session.users++;
  try {
    return await Promise.race([session.compiled.then(use), late.promise]);
  } catch (error) {
    console.warn(`The TypeScript compiler gave up on tree ${tree.id}: ${error}`);
    if (sessions.peek(key) === session) sessions.delete(key);
    return undefined;
  } finally {
    clearTimeout(timer);
    release(session);
  }
}
