const GAP_MS = 30;
/** More steps and deliveries than one task has, so that a task on its own never waits. */
const BURST = 40;

let nextAt = 0;

/**
 * Spaces the starts of steps among the Task objects that share this isolate, which locally is all of them. They share
 * its one thread with every request, and a crowd of steps would make a person's read wait behind them all.
 */
export async function pace(): Promise<void> {
  const now = Date.now();
  nextAt = Math.max(nextAt, now - BURST * GAP_MS) + GAP_MS;
  if (nextAt > now) await scheduler.wait(nextAt - now);
}
