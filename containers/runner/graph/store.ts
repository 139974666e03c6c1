import { createHash } from "node:crypto";
import { appendFileSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { mkdir, readFile } from "node:fs/promises";
import { extname, join } from "node:path";
import { LRUCache } from "lru-cache";
import type { Tree } from "../codebase/tree.ts";
import type { TreeEntry } from "../context.ts";
import { languageOf } from "../syntax/parse.ts";
import { type FileFacts, UNKNOWN } from "./extract.ts";
import { extractAll } from "./extract-all.ts";
import { factsAt } from "./named-tests.ts";

const MAX_FILE_BYTES = 1024 * 1024;
const MEMORY_FILES = 60_000;
/** How many blobs of older trees a repository may keep beyond its current files. */
const SPARE_FILES = 5000;

/** Stored facts hold only for the code and the queries that made them. */
const VERSION = readdirSync(import.meta.dirname, { recursive: true, encoding: "utf8" })
  .filter((name) => /\.(ts|scm)$/.test(name))
  .sort()
  .reduce((hash, name) => hash.update(readFileSync(join(import.meta.dirname, name))), createHash("sha256"))
  .digest("hex");

type Known = Map<string, FileFacts>;

const repositories = new LRUCache<string, Known>({
  maxSize: MEMORY_FILES,
  // One repository past the bound still stays, alone.
  sizeCalculation: (known) => Math.min(known.size + 1, MEMORY_FILES),
});
const turns = new Map<string, Promise<unknown>>();

const keyOf = ({ path, blob }: TreeEntry): string => `${languageOf(path) ?? extname(path)}:${blob}`;
/**
 * A record is a line that ends in a tab, so one that a crash cut short is passed over. Records are written
 * synchronously: a large asynchronous write goes in pieces, between which another thread's batch can land.
 */
const record = (key: string, json: string | undefined): string => `\n${key}\t${json}\t`;

function rewrite(file: string, known: Known): void {
  writeFileSync(file, [VERSION, ...known.entries().map(([key, facts]) => record(key, JSON.stringify(facts)))].join(""));
}

async function load(file: string): Promise<Known> {
  const [version, ...lines] = (await readFile(file, "utf8").catch(() => "")).split("\n");
  const known: Known = new Map();
  if (version !== VERSION) rewrite(file, known);
  for (const line of version === VERSION ? lines : []) {
    const [key, json, end] = line.split("\t");
    if (key && json && end === "") known.set(key, JSON.parse(json));
  }
  return known;
}

async function update(tree: Tree, entries: TreeEntry[]): Promise<Known> {
  const { cacheDir } = tree.job;
  const file = join(cacheDir, "code-graph");
  await mkdir(cacheDir, { recursive: true });
  const known = repositories.get(cacheDir) ?? (await load(file));
  const missing = entries.filter((entry) => entry.size <= MAX_FILE_BYTES && !known.has(keyOf(entry)));
  const distinct = new Map(missing.map((entry) => [keyOf(entry), entry]));
  await extractAll(tree, [...distinct.values()], async (batch, facts) => {
    const keys = batch.map(keyOf);
    for (const [index, key] of keys.entries()) known.set(key, JSON.parse(facts[index] as string));
    appendFileSync(file, keys.map((key, index) => record(key, facts[index])).join(""));
  });
  if (known.size > tree.entries.size + SPARE_FILES) {
    const current = new Set(tree.entries.values().map(keyOf));
    for (const key of known.keys()) if (!current.has(key)) known.delete(key);
    rewrite(file, known);
  }
  // Set anew, so that its size is counted again.
  repositories.delete(cacheDir);
  repositories.set(cacheDir, known);
  return known;
}

/** Parses only the blobs that this repository has not shown before. Jobs take turns, so none repeats another's work. */
export function factsOf(tree: Tree, entries: TreeEntry[]): Promise<Map<string, FileFacts>> {
  const { cacheDir } = tree.job;
  const turn = Promise.allSettled([turns.get(cacheDir)]).then(async () => {
    const known = await update(tree, entries);
    return new Map(entries.map((entry) => [entry.path, factsAt(entry.path, known.get(keyOf(entry)) ?? UNKNOWN)]));
  });
  turns.set(cacheDir, turn);
  return turn.finally(() => turns.get(cacheDir) === turn && turns.delete(cacheDir));
}

/** For a few files, without loading the repository's store or waiting for a whole tree to be indexed. */
export async function factsOfFew(tree: Tree, entries: TreeEntry[]): Promise<Map<string, FileFacts>> {
  const found = new Map<string, FileFacts>();
  const known = repositories.get(tree.job.cacheDir);
  const recall = (entry: TreeEntry): FileFacts | undefined => known?.get(keyOf(entry));
  const missing = entries.filter((entry) => entry.size <= MAX_FILE_BYTES && !recall(entry));
  for (const entry of entries) found.set(entry.path, recall(entry) ?? UNKNOWN);
  await extractAll(tree, missing, async (batch, facts) => {
    for (const [index, { path }] of batch.entries()) found.set(path, JSON.parse(facts[index] as string));
  });
  return new Map(found.entries().map(([path, facts]) => [path, factsAt(path, facts)]));
}
