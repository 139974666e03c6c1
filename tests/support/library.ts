import { patchWith, REQUEST } from "./shop.ts";
import { shopTenant } from "./system.ts";
import { until } from "./tenant.ts";

/** Rounds to tens, and so fails its own test. */
export const ROUNDED = patchWith("return Number((cents * (1 + percent / 100)).toPrecision(1));");

/** The task once its reflection, which follows its end, is over too. */
export const reflected = (tenant, id) =>
  until(async () => {
    const task = await tenant.must("GET", `/tasks/${id}`);
    return task.steps.some(({ skill, status }) => skill === "reflect" && status === "done") && task;
  });

/** The artifact keys that a pass was shown. */
export const keysIn = ({ prompt }) => [...new Set([...prompt.matchAll(/^key: (\S+)/gm)].map(([, key]) => key))];

/** A tenant with two tasks whose only patch was refused before any run, and which wait for a person. */
export async function stuckTwice(script) {
  const patch = patchWith("const any = percent / 100;\n  return cents + cents * any;");
  const shop = await shopTenant({ ...script, patch }, { settings: { max_attempts: 1 } });
  const tasks = [await shop.run(REQUEST), await shop.run(REQUEST)];
  const failures = await Promise.all(tasks.map(async ({ id }) => (await shop.artifacts(id, "failures"))[0].key));
  return Object.assign(shop, { tasks, failures, patch });
}
