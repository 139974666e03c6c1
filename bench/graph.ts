import { execFileSync } from "node:child_process";
import { appendFileSync, cpSync, globSync, mkdtempSync, readFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Access } from "#core/runner/job.ts";
import { context } from "../containers/runner/codebase/context/context.ts";
import { tokensIn } from "../containers/runner/codebase/context/excerpt.ts";
import { impact, references, testsFor } from "../containers/runner/codebase/dependents.ts";
import { readFile } from "../containers/runner/codebase/files.ts";
import { search } from "../containers/runner/codebase/search.ts";
import { findSymbol } from "../containers/runner/codebase/symbols.ts";
import { openTree, type Tree } from "../containers/runner/codebase/tree.ts";
import { stopCompilers } from "../containers/runner/graph/compiler.ts";
import { splitName } from "../containers/runner/graph/definitions.ts";
import { graphOf, qualified } from "../containers/runner/graph/graph.ts";
import { createJob } from "../containers/runner/jobs/job-context.ts";
import { Repositories } from "../containers/runner/jobs/repositories.ts";
import { withTree } from "../containers/runner/syntax/parse.ts";
import { removeAll } from "../containers/runner/workspace/files.ts";
import { type Figure, percentile, timed } from "./figure.ts";

const MODULES = join(import.meta.dirname, "../node_modules");
const FILES = 5000;
/** Real code from packages that the project depends on, taken in this order until there are enough files. */
const CORPUS = [
  "openai/src",
  "@anthropic-ai/sdk/src",
  "zod/src",
  "hono/dist",
  "openai",
  "@anthropic-ai/sdk",
  "zod",
  "@modelcontextprotocol/sdk/dist",
];
const PACKAGE = "openai/src";
const SAMPLES = 30;
/** Lines read on each side of a match, to see what uses it. */
const WINDOW = 20;

async function medianOver<Item>(items: Item[], work: (item: Item) => Promise<unknown>): Promise<number> {
  const times: number[] = [];
  for (const item of items) times.push(await timed(() => work(item)));
  return percentile(times, 0.5);
}

const codeIn = (folder: string): string[] =>
  globSync(`${folder}/**/*.{ts,js,mjs}`, { cwd: MODULES, exclude: ["**/node_modules/**"] }).sort();

/** A repository of `files`, and a way to commit what is in its folder. */
function repositoryOf(home: string, name: string, files: string[]): { folder: string; commit(): Promise<Tree> } {
  const folder = join(home, name);
  for (const file of files) cpSync(join(MODULES, file), join(folder, file));
  const identity = ["-c", "user.name=Bench", "-c", "user.email=bench@localhost", "-c", "commit.gpgsign=false"];
  const git = (...args: string[]): string =>
    execFileSync("git", [...identity, ...args], { cwd: folder })
      .toString()
      .trim();
  git("init", "--quiet");
  const scope = { tenant: "bench", repo: name };
  const access = Access.parse({ url: folder, trusted: true });
  const job = createJob(caches(home).open(scope, access), scope, access, new AbortController().signal);
  return {
    folder,
    async commit() {
      git("add", "--all");
      git("commit", "--quiet", "--message=Change");
      return openTree(job, await job.mirror.treeOf({ commit: git("rev-parse", "HEAD") }));
    },
  };
}

let repositories: Repositories | undefined;
function caches(home: string): Repositories {
  repositories ??= new Repositories(join(home, "runner"));
  return repositories;
}

/** Evenly spaced over the top-level symbols, or the methods, of files that others import, so that none is hand-picked. */
async function sample(tree: Tree, kinds = /function|class/): Promise<{ name: string; path: string }[]> {
  const { files, importers } = await graphOf(tree);
  const all = [...files].flatMap(([path, { symbols }]) =>
    symbols
      .filter(
        ({ kind, owner }) =>
          path.startsWith(PACKAGE) && importers.has(path) && (!owner || kind === "method") && kinds.test(kind),
      )
      .map((symbol) => ({ name: qualified(symbol), path })),
  );
  return Array.from({ length: SAMPLES }, (_, at) => all[Math.floor((at * all.length) / SAMPLES)] ?? []).flat();
}

const searchFor = (tree: Tree, name: string): Promise<string> =>
  search(tree, { pattern: `\\b${RegExp.escape(name)}\\b` });

/** One search, then the lines around the matches of each file that it lists: less than reading those files whole. */
async function tokensWithoutGraph(tree: Tree, name: string): Promise<number> {
  const found = await searchFor(tree, name);
  let tokens = tokensIn(found);
  let [path, readTo] = ["", 0];
  for (const row of found.split("\n")) {
    const line = Number(/^(\d+):/.exec(row)?.[1]);
    if (tree.entries.has(row)) [path, readTo] = [row, 0];
    if (!(line > readTo)) continue;
    tokens += tokensIn(
      await readFile(tree, { path, start_line: Math.max(readTo + 1, line - WINDOW), end_line: line + WINDOW }),
    );
    readTo = line + WINDOW;
  }
  return tokens;
}

async function methods(tree: Tree): Promise<Figure> {
  const symbols = await sample(tree, /method/);
  return {
    name: `impact of a method among ${tree.entries.size} files, type-checked, median`,
    value: await medianOver(symbols, (symbol) => impact(tree, symbol)),
    unit: "ms",
    baseline: {
      name: "ripgrep for the name",
      value: await medianOver(symbols, ({ name }) => searchFor(tree, splitName(name).name)),
    },
    target: "under 20 ms",
  };
}

async function speed(home: string): Promise<Figure[]> {
  const files = [...new Set(CORPUS.flatMap(codeIn))].slice(0, FILES);
  const repository = repositoryOf(home, "many", files);
  const first = await repository.commit();
  const index = await timed(() => graphOf(first));
  const texts = files.map((file) => readFileSync(join(MODULES, file), "utf8"));
  const megabytes = Math.round(texts.reduce((sum, { length }) => sum + length, 0) / 1e6);
  const parsing = await timed(async () => {
    for (const [at, file] of files.entries()) await withTree(file, texts[at] ?? "", () => undefined);
  });

  const commits: Tree[] = [];
  for (let at = 0; at < 5; at++) {
    for (const file of [...files.slice(100, 104), `added-${at}.ts`]) {
      appendFileSync(join(repository.folder, file), `\nexport function added${at}() {}\n`);
    }
    commits.push(await repository.commit());
  }
  const update = await medianOver(commits, graphOf);
  const tree = commits.at(-1) ?? first;

  const symbols = await sample(tree);
  await tree.job.mirror.checkout(tree.id);
  const searching = {
    name: "ripgrep for the name",
    value: await medianOver(symbols, ({ name }) => searchFor(tree, name)),
  };
  const compiling = await timed(() => medianOver(symbols.slice(0, 1), (symbol) => references(tree, symbol)));
  const query = async (
    name: string,
    ask: (symbol: { name: string; path: string }) => Promise<unknown>,
  ): Promise<Figure> => ({
    name: `${name}, median`,
    value: await medianOver(symbols, ask),
    unit: "ms",
    baseline: searching,
    target: "under 20 ms",
  });
  return [
    {
      name: `Index ${files.length} files (${megabytes} MB)`,
      value: index,
      unit: "ms",
      baseline: { name: "only parsing them, on one thread", value: parsing },
      target: "under 3,000 ms",
    },
    {
      name: "Index a commit that changes four files and adds one, median",
      value: update,
      unit: "ms",
      baseline: { name: "a full index", value: index },
      target: "under 200 ms",
    },
    await query("find_symbol", (symbol) => findSymbol(tree, symbol)),
    await query("tests_for", (symbol) => testsFor(tree, symbol)),
    await query("impact, type-checked", (symbol) => impact(tree, symbol)),
    await methods(tree),
    { name: "First type-checked answer on a tree", value: compiling, unit: "ms", baseline: searching },
    {
      name: "context, median",
      value: await medianOver(symbols.slice(0, 5), ({ name }) =>
        context(tree, { query: `${name} drops the error of a retried request` }),
      ),
      unit: "ms",
      baseline: searching,
    },
  ];
}

async function economy(tree: Tree): Promise<Figure> {
  let [withGraph, without] = [0, 0];
  for (const symbol of await sample(tree)) {
    withGraph += tokensIn(await impact(tree, symbol));
    without += await tokensWithoutGraph(tree, symbol.name);
  }
  return {
    name: `impact of ${SAMPLES} symbols of the openai package`,
    value: withGraph,
    unit: "tokens",
    baseline: { name: `search, then ${WINDOW} lines around each match`, value: without },
    target: "at most half",
  };
}

export default async function (): Promise<Figure[]> {
  const home = mkdtempSync(join(tmpdir(), "agentikas-bench-"));
  try {
    const figures = await speed(home);
    const onePackage = await repositoryOf(home, "package", codeIn(PACKAGE)).commit();
    return [...figures, await economy(onePackage), await methods(onePackage)];
  } finally {
    stopCompilers();
    repositories?.close("");
    repositories = undefined;
    await removeAll(home);
  }
}
