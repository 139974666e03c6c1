import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { Access } from "#core/runner/job.ts";
import type { Layer, Workspace } from "../containers/runner/context.ts";
import { createJob, type RunnerJob } from "../containers/runner/jobs/job-context.ts";
import { Repositories } from "../containers/runner/jobs/repositories.ts";
import { removeAll } from "../containers/runner/workspace/files.ts";
import { type Figure, median, timed } from "./figure.ts";

const PACKAGES = 260;
const FILES_EACH = 100;
const SOURCE_FILES = 20_000;
const ROUNDS = 7;

const upTo = (count: number): number[] => Array.from({ length: count }, (_, index) => index);
const sh = (cwd: string, script: string): string =>
  execFileSync("sh", ["-ec", script], { cwd, encoding: "utf8" }).trim();

function put(root: string, path: string, content: string): void {
  mkdirSync(dirname(join(root, path)), { recursive: true });
  writeFileSync(join(root, path), content);
}

/** Its dependencies are tarballs in the tree, so that `npm ci` is timed without a network. */
function projectWithDependencies(root: string): void {
  const dependencies: Record<string, string> = {};
  for (const name of upTo(PACKAGES).map((index) => `dep-${index}`)) {
    const folder = join(root, "../packages", name);
    put(folder, "package/package.json", JSON.stringify({ name, version: "1.0.0" }));
    for (const file of upTo(FILES_EACH - 1))
      put(folder, `package/lib/${file}.js`, `exports.n = ${file};\n`.repeat(100));
    mkdirSync(join(root, "vendor"), { recursive: true });
    execFileSync("tar", ["czf", join(root, "vendor", `${name}.tgz`), "package"], { cwd: folder });
    dependencies[name] = `file:vendor/${name}.tgz`;
  }
  put(root, "package.json", JSON.stringify({ name: "app", dependencies }));
  sh(root, "npm install --package-lock-only --offline --no-audit --cache ../npm-cache");
}

async function open(repositories: Repositories, url: string): Promise<{ job: RunnerJob; tree: string }> {
  const commit = sh(
    url,
    "git init -q; git add .; git -c user.name=Bench -c user.email=bench@localhost -c gc.auto=0 commit -qm Start; git rev-parse HEAD",
  );
  const [scope, access] = [{ tenant: "bench", repo: url }, Access.parse({ url, trusted: true })];
  const job = createJob(repositories.open(scope, access), scope, access, new AbortController().signal);
  return { job, tree: await job.mirror.treeOf({ commit }) };
}

async function must(workspace: Workspace, script: string): Promise<void> {
  const { exitCode, output } = await workspace.run({ script, deadlineMs: 600_000 });
  if (exitCode !== 0) throw new Error(`${script} failed: ${output}`);
}

/** From nothing to a confined command that has seen the files, and back to nothing. */
async function visit(job: RunnerJob, tree: string, layers: Layer[], script: string): Promise<void> {
  await using workspace = await job.workspace(tree, layers);
  await must(workspace, script);
}

export default async function (): Promise<Figure[]> {
  const root = mkdtempSync(join(tmpdir(), "agentikas-bench-"));
  const repositories = new Repositories(join(root, "home"));
  try {
    const app = join(root, "app");
    projectWithDependencies(app);
    const small = await open(repositories, app);
    const install = "npm ci --offline --no-audit";
    const layer = await small.job.layer("dependencies", small, (workspace) => must(workspace, install));
    const last = `test -f node_modules/dep-${PACKAGES - 1}/lib/0.js`;
    const ready = await median(ROUNDS, () => timed(() => visit(small.job, small.tree, [layer], last)));
    const npm = await timed(async () => sh(app, `${install} --cache ../npm-cache`));
    const copy = await timed(async () => sh(root, "cp -a app copy"));

    const large = join(root, "large");
    for (const file of upTo(SOURCE_FILES)) put(large, `src/${file % 200}/${file}.js`, `exports.n = ${file};\n`);
    const { job, tree } = await open(repositories, large);
    await visit(job, tree, [], "true");
    const onNewTree = async (word: string): Promise<void> => {
      const next = await job.mirror.withFiles(tree, new Map([["src/0/0.js", Buffer.from(word)]]));
      await visit(job, next, [], `grep -q ${word} src/0/0.js`);
    };
    const patched = await median(ROUNDS, () => timed(() => onNewTree(crypto.randomUUID())));
    const checkout = await timed(async () => sh(large, "git checkout-index --all --prefix=../checkout/"));

    const name = `A ready workspace with ${PACKAGES * FILES_EACH} dependency files`;
    return [
      { name, value: ready, unit: "ms", baseline: { name: "npm ci", value: npm }, target: "under 100 ms" },
      { name, value: ready, unit: "ms", baseline: { name: "a copy", value: copy } },
      {
        name: `A workspace for a new patch on ${SOURCE_FILES} files`,
        value: patched,
        unit: "ms",
        baseline: { name: "a checkout", value: checkout },
      },
    ];
  } finally {
    repositories.close("");
    await removeAll(root);
  }
}
