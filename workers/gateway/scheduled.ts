import { failureOf } from "#core/errors.ts";
import { log } from "#core/log.ts";
import type { Env } from "./env.ts";
import { sweepForges } from "./forge/scheduled.ts";
import { schedulePasses } from "./library/scheduled.ts";
import { sweep } from "./operations/scheduled.ts";

/** What the cron trigger does. One job's failure does not stop the others. */
export async function runScheduled(env: Env): Promise<void> {
  for (const [job, run] of Object.entries({ sweep, sweepForges, schedulePasses })) {
    await run(env).catch((error: unknown) => log("scheduled-failed", { job, error: failureOf(error).message }));
  }
}
