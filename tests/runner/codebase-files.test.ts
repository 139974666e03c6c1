import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect, it } from "vitest";
import { LIMITS } from "#core/limits.ts";
import { codebase } from "./codebase-support.ts";
import { temporaryFolder } from "./support.ts";

const outside = temporaryFolder();
const canary = join(outside, "canary.txt");
const long = Array.from({ length: 3000 }, (_, at) => `row ${at + 1} of the long file`);
let repo: Awaited<ReturnType<typeof codebase>>;

beforeAll(async () => {
  writeFileSync(canary, "outside-only words\n");
  repo = await codebase({
    "src/cart.js": "function total(items) {\n  return items.length;\n}\n",
    "src/windows.js": "\ufeffconst a = 1;\r\nconst café = 2;\r\n",
    "docs/flags.md": "Pass --files to list them.\n",
    ".hidden/setting": "ignored but tracked\n",
    ".ignore": ".hidden\n",
    "long.txt": `${long.join("\n")}\n`,
    "one-line.txt": "x".repeat(100_000),
    "empty.txt": "",
    "logo.png": Buffer.from([137, 80, 0, 1]),
    "file-link": { mode: "120000", content: canary },
    "folder-link": { mode: "120000", content: outside },
    library: { mode: "160000", content: "a".repeat(40) },
  });
});

describe("list_directory", () => {
  it("gives folders with their file counts, and marks links and submodules", async () => {
    const lines = (await repo.ask("list_directory")).split("\n");
    expect(lines).toEqual(
      expect.arrayContaining(["src/ (2)", "long.txt", `file-link -> ${canary}`, "library (submodule)"]),
    );
    expect(await repo.ask("list_directory", { path: "./src/" })).toBe("cart.js\nwindows.js");
  });
});

describe("read_file", () => {
  it("gives a range with nothing added to its lines", async () => {
    expect(await repo.ask("read_file", { path: "src/cart.js", start_line: 2, end_line: 99 })).toBe(
      "[src/cart.js: lines 2-3 of 3]\n  return items.length;\n}",
    );
  });

  it("reads a file saved on Windows like a clean one", async () => {
    expect(await repo.ask("read_file", { path: "src/windows.js" })).toMatch(/]\nconst a = 1;\nconst café = 2;$/);
    expect(await repo.ask("search", { pattern: "café = 2;$" })).toBe("src/windows.js\n2:const café = 2;");
  });

  it("pages through a long file without losing or repeating a line", async () => {
    const seen = [];
    for (let start_line = 1; start_line; ) {
      const page = await repo.ask("read_file", { path: "long.txt", start_line });
      expect(page.length).toBeLessThanOrEqual(LIMITS.toolResultChars);
      seen.push(...page.split("\n").filter((line) => !line.startsWith("[")));
      start_line = Number(/start_line (\d+)/.exec(page)?.[1]);
    }
    expect(seen).toEqual(long);
  });

  it("cuts a single endless line, and says that an empty file is empty", async () => {
    expect((await repo.ask("read_file", { path: "one-line.txt" })).length).toBeLessThan(LIMITS.toolResultChars);
    expect(await repo.ask("read_file", { path: "empty.txt" })).toBe("[empty.txt is empty]");
  });

  it("reads the staged tree when there is a patch", async () => {
    const patch = await repo.patch({ "src/new.js": "staged\n" });
    expect(await repo.ask("read_file", { path: "src/new.js", patch })).toContain("staged");
    expect(await repo.ask("search", { pattern: "staged", patch })).toBe("src/new.js\n1:staged");
    expect(await repo.ask("search", { pattern: "staged" })).toBe("No match.");
  });

  it.each([
    [{ path: "cart.ts" }, "Did you mean src/cart.js?"],
    [{ path: "src" }, "is a folder"],
    [{ path: "logo.png" }, "binary"],
    [{ path: "src/cart.js", start_line: 9 }, "has lines 1-3"],
    [{ path: "library" }, "submodule"],
    [{ path: "file-link" }, "is a link"],
    [{ path: "folder-link/canary.txt" }, "does not exist"],
    [{ path: ".git/config" }, "does not exist"],
    [{ path: "src/../../canary.txt" }, "outside the repository"],
    [{ path: canary }, "outside the repository"],
  ])("explains why it cannot read %j", async (input, message) => {
    await expect(repo.ask("read_file", input)).rejects.toThrow(message);
  });
});

describe("search", () => {
  it("covers every tracked file, whatever ignore files say", async () => {
    expect(await repo.ask("search", { pattern: "but tracked" })).toContain(".hidden/setting");
  });

  it("takes a pattern that looks like an option, or is no regex, as text", async () => {
    expect(await repo.ask("search", { pattern: "--files" })).toBe("docs/flags.md\n1:Pass --files to list them.");
    expect(await repo.ask("search", { pattern: "total(" })).toMatch(/plain text.*\nsrc\/cart.js\n1:function total/);
  });

  it("narrows by glob or folder", async () => {
    expect(await repo.ask("search", { pattern: "i", glob: "*.md" })).toMatch(/^docs\/flags.md\n.*$/);
    expect(await repo.ask("search", { pattern: "items|files", glob: "src/" })).toMatch(/^src\/cart.js\n.*\n.*$/);
    await expect(repo.ask("search", { pattern: "a", glob: "[" })).rejects.toThrow("glob");
  });

  it("shortens a flood of matches and says so", async () => {
    expect(await repo.ask("search", { pattern: "row" })).toMatch(/\[\d+ more lines. Narrow/);
  });

  it("follows no link and no glob out of the repository", async () => {
    expect(await repo.ask("search", { pattern: "outside-only" })).toBe("No match.");
    expect(await repo.ask("search", { pattern: "outside-only", glob: "folder-link/**" })).toBe("No match.");
    await expect(repo.ask("search", { pattern: "outside-only", glob: "../**" })).rejects.toThrow("outside");
    expect(await repo.ask("context", { query: "outside-only words", paths: ["file-link"] })).not.toContain(
      "outside-only",
    );
  });
});
