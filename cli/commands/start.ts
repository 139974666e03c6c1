import { join } from "node:path";
import { AgentikasError } from "#core/errors.ts";
import { signInLink } from "../instance/console.ts";
import { launch } from "../instance/launch.ts";
import { localTenant } from "../local-tenant.ts";
import { loadSettings } from "../settings.ts";
import { onInterrupt } from "../terminal.ts";

export async function start(): Promise<void> {
  const settings = loadSettings();
  const instance = await launch(settings);
  onInterrupt(instance.stop, 0);
  const link = await signInLink(instance.api, await localTenant(instance.api));
  console.log(`Agentikas is running at ${instance.api.url}\nSign in: ${link}`);
  await instance.crashed;
  await instance.stop();
  throw new AgentikasError("crashed", `The Workers runtime ended. See ${join(settings.home, "agentikas.log")}.`);
}
