import { AgentikasError } from "#core/errors.ts";
import type { CommandResult } from "../../context.ts";

export async function confineWithPackages(..._: unknown[]): Promise<CommandResult> {
  throw new AgentikasError("install-failed", "Package hosts cannot be reached yet.");
}
