import { existsSync, readFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { parse } from "yaml";
import * as z from "zod";
import { AgentikasError, failureOf } from "#core/errors.ts";
import { LIMITS } from "#core/limits.ts";
import { Name } from "#core/tenants/settings.ts";

const Word = z.string().regex(/^[^-\s]\S*$/, "Give one word that does not start with a dash.");

const EvalTask = z
  .strictObject({
    name: Name,
    /** A name and no more: npm would run the build scripts of a folder or a git URL, unconfined. */
    package: z
      .string()
      .regex(/^(@\w[\w.-]*\/)?\w[\w.-]*$/, "Give the name of a published npm package.")
      .optional(),
    git: z.string().trim().min(1).optional(),
    base: Word,
    solution: Word,
    /** Versions for a package's development dependencies, over its own. */
    pin: z.record(z.string(), Word).optional(),
    request: z.string().trim().min(1).max(LIMITS.messageChars),
  })
  .refine((task) => !task.package !== !task.git, 'Give either "package" or "git".')
  .refine((task) => task.package || !task.pin, '"pin" goes with "package" only.')
  .refine(
    (task) => !task.package || [task.base, task.solution].every((text) => /^\d+\.\d+\.\d+(-[\w.-]+)?$/.test(text)),
    "Give a package's base and solution as exact versions, such as 1.2.0.",
  );
export type EvalTask = z.infer<typeof EvalTask>;

const List = z
  .array(EvalTask)
  .min(1)
  .refine((tasks) => new Set(tasks.map(({ name }) => name)).size === tasks.length, "Give each task its own name.");

function readYaml(path: string): unknown {
  try {
    // Every value is text, so that a commit such as 1234e56 is not read as a number.
    return parse(new TextDecoder().decode(readFileSync(path)), { schema: "failsafe" });
  } catch (error) {
    throw new AgentikasError("bad-list", `${path} cannot be read: ${failureOf(error).message}`);
  }
}

/** The tasks of a YAML or JSON list, by default the starter list; with `only`, those of these names. */
export function readList(path: string = join(import.meta.dirname, "starter.yaml"), only: string[] = []): EvalTask[] {
  const { data: tasks, error } = List.safeParse(readYaml(path));
  if (!tasks) throw new AgentikasError("bad-list", `${path} is not a list of tasks.\n${z.prettifyError(error)}`);
  const names = tasks.map(({ name }) => name);
  const unknown = only.find((name) => !names.includes(name));
  if (unknown) throw new AgentikasError("bad-list", `The list has no task "${unknown}". It has: ${names.join(", ")}.`);
  return tasks
    .filter(({ name }) => !only.length || only.includes(name))
    .map((task) => {
      const beside = task.git && resolve(dirname(path), task.git);
      return beside && existsSync(beside) ? { ...task, git: beside } : task;
    });
}
