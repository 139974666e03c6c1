import { createTwoFilesPatch } from "diff";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { guessRepo } from "../../web/pages/settings/guess-repo.ts";
import { parseDiff } from "../../web/ui/diff/parse.ts";

test("every line of a diff has the number and the text that it has in its file", async () => {
  const line = fc.constantFrom("a", "b", "", " ", "-- a/x", "++ b/x", "@@ -1 +1 @@", "\\ x", "diff --git a/x b/x", "é");
  const file = fc.array(line, { maxLength: 30 });
  const property = fc.property(file, file, fc.constantFrom("\n", "\r\n"), (before, after, end) => {
    const text = (lines) => lines.map((one) => one + end).join("");
    const [{ lines, added, removed }] = parseDiff(createTwoFilesPatch("a/x", "b/x", text(before), text(after)));
    for (const shown of lines) {
      if (shown.before) expect(shown.text).toBe(before[shown.before - 1]);
      if (shown.after) expect(shown.text).toBe(after[shown.after - 1]);
    }
    expect(added - removed).toBe(after.length - before.length);
  });
  await fc.assert(property, { seed: 7 });
});

test("a diff shows what its lines would hide: modes, binary files, line ends and reordering marks", () => {
  const files = parseDiff(
    [
      "diff --git a/run b/run\nold mode 100644\nnew mode 100755",
      "diff --git a/logo.png b/logo.png\nnew file mode 100644\nindex 0000000..1111111\nGIT binary patch\nliteral 3\nKcmZQzWC8#H2LJ>B\n\nliteral 0\nHcmV?d00001\n",
      'diff --git "a/caf\\303\\251 x.js" "b/caf\\303\\251 x.js"\n--- "a/caf\\303\\251 x.js"\n+++ "b/caf\\303\\251 x.js"\n@@ -1 +1,2 @@\n-a\r\n+a\n+/*\u202e*/',
      "diff --git a/old name b/old name\ndeleted file mode 100644\n--- a/old name\t\n+++ /dev/null\n@@ -1 +0,0 @@\n-x\n",
    ].join("\n"),
  );
  expect(files.map(({ path, remarks }) => [path, ...remarks])).toEqual([
    ["run", "mode 100644 → 100755"],
    ["logo.png", "new", "binary"],
    ["café x.js"],
    ["old name", "deleted"],
  ]);
  expect(files[2].lines.slice(1).map(({ text }) => text)).toEqual(["a⟨U+000D⟩", "a", "/*⟨U+202E⟩*/"]);
});

test.each([
  [" https://github.com/acme/shop.git/ ", undefined, { name: "shop", kind: "github", repository: "acme/shop" }],
  [
    "https://example.com/git/acme/shop",
    "gitea",
    { api_url: "https://example.com/git/api/v1", repository: "acme/shop" },
  ],
  ["https://example.com/acme/shop", "github", { api_url: "https://example.com/api/v3" }],
  ["/home/me/My Shop/.git", undefined, { name: "My-Shop", kind: "" }],
  ["C:\\code\\.dotfiles\\", undefined, { name: "dotfiles" }],
])("the repository form understands %s", (url, forge, expected) => {
  expect(guessRepo(url, forge)).toMatchObject(expected);
});
