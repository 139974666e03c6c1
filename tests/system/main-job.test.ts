import { expect, test } from "vitest";
import { branchesOf, git } from "../support/git.ts";
import { REQUEST } from "../support/shop.ts";
import { shopTenant } from "../support/system.ts";

test("a request becomes a proven branch, and main stays where it was", async () => {
  const shop = await shopTenant();
  const base = git(shop.bare, "rev-parse", "main");
  const task = await shop.run(REQUEST);

  expect(task).toMatchObject({ state: "completed", findings: [], proof: { verdict: "proven" }, usage: { calls: 3 } });
  expect(branchesOf(shop.bare)).toEqual([task.branch, "main"]);
  expect(git(shop.bare, "rev-parse", "main", `${task.branch}^`, `${task.branch}^{tree}`).split("\n")).toEqual([
    base,
    base,
    task.proof.tree,
  ]);
});
