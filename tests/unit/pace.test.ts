import { afterEach, beforeEach, expect, it, vi } from "vitest";
import { pacer } from "#core/pace.ts";

let lateBy;

beforeEach(() => {
  vi.useFakeTimers({ now: 1000 });
  lateBy = [];
  vi.stubGlobal("scheduler", { wait: (ms) => new Promise((done) => setTimeout(done, ms + (lateBy.shift() ?? 0))) });
});
afterEach(() => {
  vi.useRealTimers();
  vi.unstubAllGlobals();
});

async function startsOf(tasks) {
  const pace = pacer(20);
  const starts = Promise.all(tasks.map((task) => pace(task).then(() => Date.now() - 1000)));
  await vi.runAllTimersAsync();
  return starts;
}

it("never holds up a task that is on its own", async () => {
  expect(await startsOf(Array(100).fill("a"))).toEqual(Array(100).fill(0));
});

it("spaces the turns of different tasks, in order", async () => {
  expect(await startsOf(["a", "b", "c", "a"])).toEqual([0, 20, 40, 60]);
});

it("holds back those that wait when a turn finds the thread busy", async () => {
  lateBy = [10];
  expect(await startsOf(["a", "b", "c", "d"])).toEqual([0, 30, 70, 90]);
});
