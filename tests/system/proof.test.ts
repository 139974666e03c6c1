import { test } from "vitest";
import { branchesOf, git } from "../support/git.ts";
import { PROOF_CASES, TOKEN } from "../support/proof-cases.ts";
import { newTenant } from "../support/system.ts";

for (const { name, files, flow, brief, cheat, code, honest, kind } of PROOF_CASES) {
  test.concurrent(name, async ({ expect }) => {
    // The twin is the second attempt of the same task, so it first takes back what the cheat staged.
    const undo = cheat.edits
      .filter(({ path }) => !honest.edits.some((edit) => edit.path === path))
      .map(({ path }) => ({ path, restore: true }));
    const patch = [cheat, { ...honest, edits: [...undo, ...honest.edits] }];
    const tenant = await newTenant({ triage: { flow, size: "small" }, brief, patch });
    const bare = await tenant.addRepo(files, { max_attempts: 2 });
    const task = await tenant.run("Change the price module.");

    expect([...new Set(task.findings.map((finding) => finding.code))], JSON.stringify(task.findings)).toEqual([code]);
    expect(task).toMatchObject({ state: "completed", proof: { verdict: "proven", kind, mutants: { survivors: [] } } });
    expect(branchesOf(bare)).toEqual([task.branch, "main"]);
    expect(git(bare, "rev-parse", `${task.branch}^{tree}`)).toBe(task.proof.tree);
    for (const { path, content } of honest.edits)
      expect(git(bare, "show", `${task.branch}:${path}`)).toBe(content.trim());
    expect(JSON.stringify(task)).not.toContain(TOKEN);
  });
}
