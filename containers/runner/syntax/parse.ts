import { extname } from "node:path/posix";
import { fileURLToPath } from "node:url";
import { Language as Grammar, Parser, type Tree } from "web-tree-sitter";
import { AgentikasError } from "#core/errors.ts";

export type Language = "typescript" | "tsx" | "javascript" | "python" | "go" | "rust" | "php";

const LANGUAGES: Record<string, Language> = {
  ".ts": "typescript",
  ".mts": "typescript",
  ".cts": "typescript",
  ".tsx": "tsx",
  ".js": "javascript",
  ".mjs": "javascript",
  ".cjs": "javascript",
  ".jsx": "javascript",
  ".py": "python",
  ".pyi": "python",
  ".go": "go",
  ".rs": "rust",
  ".php": "php",
};

export const languageOf = (path: string): Language | undefined => LANGUAGES[extname(path)];

const DEADLINE_MS = 10_000;

/** Tree-sitter stops when this says true. Some texts, such as thousands of open brackets, would take it minutes. */
export function deadline(): () => boolean {
  const end = performance.now() + DEADLINE_MS;
  return () => performance.now() > end;
}

let runtime: Promise<void> | undefined;
const parsers = new Map<Language, Promise<Parser>>();

async function load(language: Language): Promise<Parser> {
  runtime ??= Parser.init();
  await runtime;
  const file = fileURLToPath(import.meta.resolve(`@vscode/tree-sitter-wasm/wasm/tree-sitter-${language}.wasm`));
  return new Parser().setLanguage(await Grammar.load(file));
}

/**
 * Parses `text` in the language of `path`. The tree is freed when `use` returns, so `use` is synchronous and keeps no
 * node. A node's `startIndex` and `endIndex` are offsets into `text`, ready for `slice`.
 */
export async function withTree<Result>(path: string, text: string, use: (tree: Tree) => Result): Promise<Result> {
  const language = languageOf(path);
  if (!language) throw new AgentikasError("unknown-language", `There is no grammar for ${path}. Read it as text.`);
  const parser = parsers.get(language) ?? load(language);
  parsers.set(language, parser);
  const ready = await parser;
  const tree = ready.parse(text, null, { progressCallback: deadline() });
  if (!tree) {
    // Otherwise the next parse would resume this one.
    ready.reset();
    throw new AgentikasError("unparsable", `${path} takes too long to parse. Read it as text.`);
  }
  try {
    return use(tree);
  } finally {
    tree.delete();
  }
}
