import { existsSync, globSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { AgentikasError } from "#core/errors.ts";
import { ROOT } from "./paths.ts";

/** The bundled skills and team, with those in `folder` over them. */
export function readSkills(folder: string): Record<string, string> {
  if (!existsSync(folder)) throw new AgentikasError("bad-setting", `The skills folder ${folder} does not exist.`);
  const files = [join(ROOT, "skills"), folder].flatMap((cwd) =>
    globSync(["**/*.md", "team.yaml"], { cwd }).map((name) => [
      name.replaceAll("\\", "/"),
      new TextDecoder().decode(readFileSync(join(cwd, name))),
    ]),
  );
  return Object.fromEntries(files);
}
