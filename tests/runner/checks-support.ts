import type { TestContext } from "vitest";
import { openProject } from "../../containers/runner/checks/open-project.ts";
import type { TestRun } from "../../containers/runner/checks/project.ts";
import { isInstalled } from "../../containers/runner/checks/tools.ts";
import { type Files, setUp } from "./support.ts";

export async function projectOf(files: Files) {
  const made = await setUp(files);
  const project = await openProject(made.job, made.commit);
  const treeWith = async (changes: Record<string, string | null>) => (await made.patch(changes)).tree;
  return { ...made, project, treeWith };
}

export const manifest = (test: string, rest: object = {}) =>
  `${JSON.stringify({ name: "app", version: "1.0.0", scripts: { test }, ...rest }, null, 2)}\n`;

export const statuses = ({ tests }: TestRun) =>
  Object.fromEntries(tests.map(({ file, name, status }) => [`${file}: ${name}`, status]));

export const troubles = ({ broken }: TestRun) => Object.fromEntries(broken.map(({ file, kind }) => [file, kind]));

export function needs({ skip }: TestContext, ...tools: string[]) {
  const missing = tools.find((tool) => !isInstalled(tool));
  if (missing && process.env.CI) throw new Error(`${missing} is not installed.`);
  if (missing) skip(`${missing} is not installed`);
}
