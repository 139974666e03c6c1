// A whole task through each interface, with a model that answers at once.
import { execFile } from "node:child_process";
import { globSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import type { TaskView } from "#core/schemas/task.ts";
import recording from "../sample/recording.json" with { type: "json" };
import { type Figure, median, percentile, timed } from "./figure.ts";
import { type BenchTenant, support } from "./support.ts";

const RUNS = 5;
const LARGE_FILES = 20_000;
const run = promisify(execFile);

const SAMPLE = join(import.meta.dirname, "../sample/repository");
const sampleFiles = Object.fromEntries(
  globSync("**/*.*", { cwd: SAMPLE }).map((path) => [path, readFileSync(join(SAMPLE, path), "utf8")]),
);

interface Submission {
  edits: { path: string; content?: string; new_text?: string }[];
}

/** Every run's patch is another tree, so that no result is kept from the run before. */
function fresh(patch: Submission): () => Submission {
  return () => ({
    ...patch,
    edits: patch.edits.map((edit) =>
      edit.content ? { ...edit, content: `${edit.content}// ${crypto.randomUUID()}\n` } : edit,
    ),
  });
}

function sampleScript(): object {
  const [[brief, first], [repair]] = recording.replies.develop as unknown as [
    [{ input: object }, { input: Submission }],
    [{ input: Submission }],
  ];
  return { brief: brief.input, patch: fresh({ ...first.input, edits: [...first.input.edits, ...repair.input.edits] }) };
}

function requireProven(task: TaskView): TaskView {
  if (task.state !== "completed" || task.verdict !== "proven")
    throw new Error(`The task is ${task.state}: ${task.question ?? task.error?.message}`);
  return task;
}

/** The time to a pushed branch, and that time less the proof's. */
async function overHttp(tenant: BenchTenant, request: string): Promise<{ first: number; whole: number; own: number }> {
  const first = await timed(async () => requireProven(await tenant.run(request)));
  const samples: { whole: number; own: number }[] = [];
  for (let index = 0; index < RUNS; index++) {
    const start = performance.now();
    const { proof } = requireProven(await tenant.run(request));
    const whole = performance.now() - start;
    samples.push({ whole, own: whole - (proof?.duration_ms ?? 0) });
  }
  return {
    first,
    whole: percentile(
      samples.map(({ whole }) => whole),
      0.5,
    ),
    own: percentile(
      samples.map(({ own }) => own),
      0.5,
    ),
  };
}

/** What a single agent, or a person, waits for before any change: with the package cache warm. */
const byHand = (bare: string, commands: string): Promise<number> =>
  median(3, () =>
    timed(() =>
      run("sh", ["-c", `git clone -q "$0" . && ${commands}`, bare], {
        cwd: support.scratch(),
        env: { ...process.env, PATH: process.env.PATH?.replace(/[^:]*node_modules\/\.bin:/g, "") },
      }),
    ),
  );

async function rpc(
  tenant: BenchTenant,
  path: string,
  method: string,
  params: object,
  headers: Record<string, string>,
): Promise<string> {
  const response = await fetch(`${tenant.url}/t/${tenant.id}${path}`, {
    method: "POST",
    headers: {
      authorization: `Bearer ${tenant.key}`,
      "content-type": "application/json",
      accept: "application/json, text/event-stream",
      ...headers,
    },
    body: JSON.stringify({ jsonrpc: "2.0", id: 1, method, params }),
  });
  return response.text();
}

function requireBranch(output: string): void {
  if (!output.includes("agentikas/")) throw new Error(`No branch in: ${output.slice(0, 500)}`);
}

function largeFiles(): Record<string, string> {
  const module = (index: number): [string, string] => [
    `lib/area${index % 200}/module${index}.js`,
    `import { step${index >> 1} } from "../area${(index >> 1) % 200}/module${index >> 1}.js";\n\nexport function next${index}(value) {\n  return step${index >> 1}(value) + ${index};\n}\n\nexport const step${index}x = (value) => value * ${index};\n`,
  ];
  return {
    ...support.FILES,
    ...Object.fromEntries(Array.from({ length: LARGE_FILES }, (_, index) => module(index + 1))),
  };
}

export default async function measure(): Promise<Figure[]> {
  const instance = await support.startInstance();
  const figures: Figure[] = [];
  try {
    const sample = await support.tenantAt(instance.url, sampleScript());
    const clone = await byHand(await sample.addRepo(sampleFiles), "npm ci && npm run typecheck && npm test");
    const { first, whole } = await overHttp(sample, recording.request);
    const baseline = { name: "clone + install + test", value: clone };
    figures.push(
      { name: "sample: request to branch, first time", value: first, unit: "ms", baseline },
      { name: "sample: request to branch, seen before", value: whole, unit: "ms", baseline, target: "0.5 x" },
    );

    const shop = support.SCRIPT as { patch: Submission };
    for (const [size, files] of [
      ["3 files", support.FILES],
      [`${LARGE_FILES} files`, largeFiles()],
    ] as const) {
      const tenant = await support.tenantAt(instance.url, { ...shop, patch: fresh(shop.patch) });
      const bare = await tenant.addRepo(files);
      const hand = { name: "clone + test", value: await byHand(bare, "npm test") };
      const http = await overHttp(tenant, support.REQUEST);
      await fetch(`${instance.url}/t/local/settings`, {
        method: "PATCH",
        headers: { authorization: `Bearer ${support.ADMIN_TOKEN}` },
        body: JSON.stringify({ anthropic_base_url: tenant.model.url, anthropic_api_key: "bench" }),
      });
      const env = support.cleanEnv({ AGENTIKAS_HOME: instance.home, AGENTIKAS_ADMIN_TOKEN: support.ADMIN_TOKEN });
      const message = (): object => ({
        message: { messageId: crypto.randomUUID(), role: "ROLE_USER", parts: [{ text: support.REQUEST }] },
      });
      const interfaces: Record<string, () => Promise<string>> = {
        A2A: () => rpc(tenant, "/a2a", "SendMessage", message(), { "A2A-Version": "1.0" }),
        async MCP() {
          const call = (name: string, input: object): Promise<string> =>
            rpc(tenant, "/mcp", "tools/call", { name, arguments: input }, {});
          const [, task_id] = /"task_id":"(\w+)"/.exec(await call("start_task", { request: support.REQUEST })) ?? [];
          return call("get_task", { task_id });
        },
        CLI: async () =>
          (await run(process.execPath, [support.BIN, "run", support.REQUEST, "--repo", bare], { env })).stdout,
      };
      figures.push(
        { name: `${size}: by HTTP, first time`, value: http.first, unit: "ms", baseline: hand },
        { name: `${size}: by HTTP, seen before`, value: http.whole, unit: "ms", baseline: hand },
        { name: `${size}: our own time, besides the proof's runs`, value: http.own, unit: "ms", target: "300 ms" },
      );
      for (const [name, send] of Object.entries(interfaces)) {
        const value = await median(3, () => timed(async () => requireBranch(await send())));
        figures.push({ name: `${size}: by ${name}`, value, unit: "ms", baseline: { name: "HTTP", value: http.whole } });
      }
    }
  } finally {
    await instance.stop();
  }
  return figures;
}
