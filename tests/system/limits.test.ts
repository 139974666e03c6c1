import { execFileSync } from "node:child_process";
import { test } from "vitest";
import { LIMITS } from "#core/limits.ts";
import { git } from "../support/git.ts";
import { REQUEST } from "../support/shop.ts";
import { shopTenant } from "../support/system.ts";

test.concurrent("a message, a body or a webhook past its limit is refused, and nothing is started", async ({
  expect,
}) => {
  const shop = await shopTenant();
  const send = async (path, chars) => (await shop.call("POST", path, { message: "a".repeat(chars) })).json.error;
  expect((await send("/chat", LIMITS.messageChars + 1)).message).toContain(`${LIMITS.messageChars} characters`);
  expect((await send("/chat", LIMITS.bodyBytes)).code).toBe("too-large");
  expect((await send("/webhooks/github", LIMITS.webhookBytes)).code).toBe("too-large");
  expect((await shop.must("GET", "/tasks")).tasks).toEqual([]);
});

test.concurrent("a repository of too many files is refused before any model call", async ({ expect }) => {
  const shop = await shopTenant();
  const treeOf = (count, entry) => {
    const input = Array.from({ length: count }, (_, index) => `${entry}\t${index}\n`).join("");
    return execFileSync("git", ["mktree"], { cwd: shop.bare, input, encoding: "utf8" }).trim();
  };
  const folder = treeOf(1000, `100644 blob ${git(shop.bare, "rev-parse", "main:package.json")}`);
  const root = treeOf(LIMITS.repositoryFiles / 1000 + 1, `040000 tree ${folder}`);
  git(shop.bare, "update-ref", "refs/heads/main", git(shop.bare, "commit-tree", "-m", "Grow", root));

  const task = await shop.run(REQUEST);
  expect(task).toMatchObject({ state: "failed", error: { code: "over-limit" } });
  expect(shop.model.calls).toEqual([]);
});
