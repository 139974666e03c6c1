import { createHash } from "node:crypto";
import { dirname } from "node:path/posix";
import { LRUCache } from "lru-cache";
import { isVendored } from "../codebase/machine-made.ts";
import { isFile, readTexts, type Tree } from "../codebase/tree.ts";
import { COMPUTED, type ImportRules, type Layout } from "./imports/layout.ts";
import { LANGUAGES, languageIn } from "./languages.ts";

/** The files of the tree that `specifier` loads when `from` imports it. */
export type Resolve = (specifier: string, from: string) => string[];

const MANIFEST = /(^|\/)(package\.json|[jt]sconfig[^/]*(\/[^/]+)?\.json|go\.mod|Cargo\.toml|composer\.json)$/;
const MAX_MANIFEST_BYTES = 256 * 1024;

function resolverOver(layout: Layout): Resolve {
  const resolvers = new Map<ImportRules, Resolve>();
  const answers = new Map<string, string[]>();
  return (specifier, from) => {
    const language = languageIn(from);
    if (!language || specifier === COMPUTED) return [];
    // In Rust and Go the answer depends on the importing file itself; elsewhere, only on its folder.
    const key = `${language}\0${language === "rust" || language === "go" ? from : dirname(from)}\0${specifier}`;
    const known = answers.get(key);
    if (known) return known;
    const rules = LANGUAGES[language].imports;
    const resolve = resolvers.get(rules) ?? rules.resolver(layout);
    resolvers.set(rules, resolve);
    const found = [...new Set(resolve(specifier, from))];
    answers.set(key, found);
    return found;
  };
}

const resolvers = new LRUCache<string, Resolve>({ max: 4 });

/** Trees with the same paths and manifests share a resolver, and so the answers that it has worked out. */
export async function resolverFor(tree: Tree): Promise<Resolve> {
  const files = [...tree.entries.values()].filter((entry) => isFile(entry) && !isVendored(entry.path));
  const paths = files.map(({ path }) => path);
  const manifests = files.filter(({ path, size }) => MANIFEST.test(path) && size <= MAX_MANIFEST_BYTES);
  const identity = [tree.job.cacheDir, paths.join("\0"), ...manifests.map(({ blob }) => blob)].join("\0");
  const key = createHash("sha256").update(identity).digest("hex");
  const known = resolvers.get(key);
  if (known) return known;
  const texts = await readTexts(tree, manifests);
  const resolve = resolverOver({
    paths: new Set(paths),
    manifests: new Map(manifests.map(({ path }, index) => [path, texts[index] ?? ""])),
  });
  resolvers.set(key, resolve);
  return resolve;
}
