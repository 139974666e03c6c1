import { CODEBASE_OPERATIONS } from "#core/runner/codebase-operations.ts";
import type { Operation } from "#core/runner/operations.ts";
import { EDIT_HANDLERS } from "./edits/handlers.ts";
import { publish, resolve } from "./git/branches.ts";
import { combine, merge } from "./git/merge.ts";
import type { OwnHandler } from "./jobs/job-context.ts";

type Handlers = { [Name in Operation]: OwnHandler<Name> };

const OWN = { ...EDIT_HANDLERS, resolve, combine, merge, publish };

// Parsers and compilers take longer to load than all the rest, so start-up does not wait for them.
const codebase = () => import("./codebase/handlers.ts").then((module) => module.CODEBASE_HANDLERS);
const checks = () => import("./checks/handlers.ts").then((module) => module.CHECK_HANDLERS);
const proof = () => import("./proof/handlers.ts").then((module) => module.PROOF_HANDLERS);

async function allHandlers(): Promise<Handlers> {
  return { ...OWN, ...(await codebase()), ...(await checks()), ...(await proof()) };
}

export async function handlerFor<Name extends Operation>(name: Name): Promise<OwnHandler<Name>> {
  const group = async (): Promise<Partial<Handlers>> => {
    if (name in OWN) return OWN;
    if (name in CODEBASE_OPERATIONS) return codebase();
    return name === "prove" ? proof() : checks();
  };
  return (await group())[name] as OwnHandler<Name>;
}

/** A module that fails to load is reported to the first job that needs it. */
export async function warmHandlers(): Promise<void> {
  await allHandlers().catch(() => {});
}
