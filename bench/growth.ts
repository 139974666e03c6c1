// A whole task at ten times the usual size, beside the usual one. The model is instant.
import { type Figure, timed } from "./figure.ts";
import { usageOf } from "./processes.ts";
import { support } from "./support.ts";

const { FILES, REQUEST, SCRIPT } = support;
const NO_FASTER = "at most 10 x";

const modules = (count: number): Record<string, string> =>
  Object.fromEntries(
    Array.from({ length: count }, (_, n) => [`lib/${n % 50}/part${n}.js`, `export const part${n} = () => ${n};\n`]),
  );

/** What a task is given at `times` the usual size. */
const SIZES: Record<string, (times: number) => { files?: Record<string, string>; request?: string }> = {
  "5,000 files": (times) => ({ files: modules(500 * times) }),
  "a message of 60,000 characters": (times) => ({
    request: `${REQUEST}\n${"Round to whole cents. ".repeat(272 * times)}`,
  }),
  "a file of 5 MB": (times) => ({ files: { "data/rates.csv": "north,0.21\n".repeat(45_000 * times) } }),
  "1 MB of test output": (times) => ({
    files: { "test/loud.test.js": `console.log("a line of output\\n".repeat(${6000 * times}));\n` },
  }),
};

export default async function (): Promise<Figure[]> {
  const instance = await support.startInstance();
  async function taskMs({
    files,
    request = REQUEST,
  }: {
    files?: Record<string, string>;
    request?: string;
  }): Promise<number> {
    const tenant = await support.tenantAt(instance.url, SCRIPT);
    await tenant.addRepo({ ...FILES, ...files });
    return timed(async () => {
      const task = await tenant.run(request);
      if (task.state !== "completed") throw new Error(task.error?.message ?? task.question ?? task.state);
    });
  }
  try {
    await taskMs({});
    const usual = new Map<string, number>();
    for (const [name, sized] of Object.entries(SIZES)) usual.set(name, await taskMs(sized(1)));
    const before = usageOf(instance.child.pid).megabytes;
    const figures: Figure[] = [];
    for (const [name, sized] of Object.entries(SIZES)) {
      const baseline = { name: "a tenth of that", value: usual.get(name) ?? 0 };
      figures.push({
        name: `a first task with ${name}`,
        value: await taskMs(sized(10)),
        unit: "ms",
        baseline,
        target: NO_FASTER,
      });
    }
    const value = usageOf(instance.child.pid).megabytes;
    return [
      ...figures,
      { name: "memory after those", value, unit: "MB", baseline: { name: "after the small ones", value: before } },
    ];
  } finally {
    await instance.stop();
  }
}
