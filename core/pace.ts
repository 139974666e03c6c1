/** For each millisecond that a turn found the thread busy, those behind it wait this many more. */
const YIELD = 3;
const MAX_YIELD_MS = 500;

/**
 * Spaces the turns of the tasks that share an isolate, which locally is all of them. They share its one thread with
 * every request, and a crowd of turns would make a person's read wait behind them all. A task on its own never waits.
 */
export function pacer(gapMs: number): (task: string) => Promise<void> {
  let [latest, latestAt, yieldedMs] = ["", 0, 0];
  /** Stands still for the time that was yielded. */
  const clock = (): number => Date.now() - yieldedMs;
  return async (task) => {
    if (task === latest) return;
    const turn = Math.max(latestAt + gapMs, clock());
    [latest, latestAt] = [task, turn];
    if (turn <= clock()) return;
    while (turn > clock()) await scheduler.wait(turn - clock());
    yieldedMs += Math.min(YIELD * (clock() - turn), MAX_YIELD_MS);
  };
}
