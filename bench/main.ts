// `npm run bench [-- topic ...]`: each file here that has a default export is a topic.
import { chmodSync, globSync, mkdtempSync } from "node:fs";
import { availableParallelism, cpus, tmpdir, totalmem } from "node:os";
import { basename, join } from "node:path";
import { removeAll } from "../containers/runner/workspace/files.ts";
import type { Figure } from "./figure.ts";

const wanted = process.argv.slice(3);
const topics = globSync("*.ts", { cwd: import.meta.dirname })
  .map((file) => basename(file, ".ts"))
  .filter((topic) => topic !== "main" && (!wanted.length || wanted.includes(topic)))
  .sort();
const shown = (value: number): string => Number(value.toPrecision(3)).toLocaleString("en");

const scratch = mkdtempSync(join(tmpdir(), "agentikas-bench-"));
chmodSync(scratch, 0o755);
process.env.AGENTIKAS_TEST_SCRATCH = scratch;

console.log(`${availableParallelism()} cores of ${cpus()[0]?.model}, ${Math.round(totalmem() / 2 ** 30)} GiB`);
for (const topic of topics) {
  const { default: measure }: { default?: () => Promise<Figure[]> } = await import(`./${topic}.ts`);
  if (!measure) continue;
  console.log(`\n${topic}`);
  for (const { name, value, unit, baseline, target } of await measure()) {
    const beside = baseline
      ? `, ${shown(value / baseline.value)} x ${baseline.name} (${shown(baseline.value)} ${unit})`
      : "";
    console.log(`  ${name}: ${shown(value)} ${unit}${beside}${target ? `; target ${target}` : ""}`);
  }
}
await removeAll(scratch);
process.exit(0);
