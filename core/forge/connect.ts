import { AgentikasError } from "../errors.ts";
import type { Repo } from "../tenants/repos.ts";
import type { Forge } from "./forge.ts";
import { gitea } from "./gitea.ts";
import { github } from "./github.ts";

export function forgeOf({ forge, name, trusted }: Repo): Forge {
  if (!forge) throw new AgentikasError("no-forge", `The repository "${name}" has no forge. Register it with "forge".`);
  return forge.kind === "github" ? github(forge, trusted) : gitea(forge);
}
