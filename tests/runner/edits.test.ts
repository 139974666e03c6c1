import * as fc from "fast-check";
import { beforeAll, describe, expect, it } from "vitest";
import { LIMITS } from "#core/limits.ts";
import type { Edit, Patch } from "#core/schemas/patch.ts";
import { EDIT_HANDLERS } from "../../containers/runner/edits/handlers.ts";
import { replaceAll, replaceOnce } from "../../containers/runner/edits/replace.ts";
import { makeJob, setUp } from "./support.ts";

const latin1 = (text: string) => Buffer.from(text, "latin1");

describe("splicing", () => {
  const line = fc.string({ unit: fc.constantFrom("a", "b", " ", "\t", "$&", "é", "ü"), maxLength: 6 });
  const lines = fc.array(line, { minLength: 1, maxLength: 6 });
  const style = fc.record({
    end: fc.constantFrom("\n", "\r\n", "\r"),
    last: fc.boolean(),
    form: fc.constantFrom("utf8", "bom", "latin1"),
  });
  const saved = (text: string, { end, last, form }) =>
    Buffer.from(
      (form === "bom" ? "\ufeff" : "") + (text + (last ? "\n" : "")).replaceAll("\n", end),
      form === "latin1" ? "latin1" : "utf8",
    );

  it("gives a file in any style the same change as a clean one, in that style", async () => {
    const property = fc.property(
      lines,
      lines,
      lines,
      style,
      fc.constantFrom("\n", "\r\n"),
      (rest, from, to, how, typed) => {
        const around = (middle: string) => `café\n${rest.join("\n")}${middle}${rest.join("\n")}`;
        const [before, after] = [`<${from.join("\n")}>`, `[${to.join("\n")}]`];
        const [file, wanted] = [saved(around(before), how), saved(around(after), how)];
        expect(replaceOnce(file, before.replaceAll("\n", typed), after.replaceAll("\n", typed))).toEqual(wanted);
        expect(replaceAll(file, (around(after) + (how.last ? "\n" : "")).replaceAll("\n", typed))).toEqual(wanted);
      },
    );
    await fc.assert(property, { seed: 1, numRuns: 500 });
  });

  it("leaves every byte outside the match alone, whatever they are", async () => {
    const noise = fc.uint8Array({ maxLength: 40 }).map((bytes) => Buffer.from(bytes));
    const property = fc.property(noise, noise, (head, tail) => {
      const file = (middle: string) => Buffer.concat([head, Buffer.from(middle), tail]);
      expect(replaceOnce(file("<old text>"), "<old text>", "<new>")).toEqual(file("<new>"));
    });
    await fc.assert(property, { seed: 2, numRuns: 500 });
  });

  it("keeps the mixed line ends and unreadable bytes of lines that an edit only quotes", () => {
    const file = latin1("a\r\nb \xe9\nc\r\nd\r\n");
    expect(replaceOnce(file, "a\nb \ufffd\nc\n", "A\nb \ufffd\nc\nx\n")).toEqual(
      latin1("A\r\nb \xe9\nc\r\nx\r\nd\r\n"),
    );
    expect(() => replaceOnce(file, "a", "\ufffd")).toThrow(/not UTF-8/);
    expect(() => replaceOnce(file, "a", "→")).toThrow(/legacy 8-bit/);
  });
});

describe("a batch", () => {
  let project: Awaited<ReturnType<typeof setUp>>;
  const stage = (edits: Edit[], patch?: Patch) =>
    EDIT_HANDLERS.stage({ commit: project.commit, patch, edits }, project.job);

  beforeAll(async () => {
    project = await setUp({
      "src/a.js": "const one = 1;\nconst two = 1;\nfunction add(a, b) {\n  return a + b;\n}\n",
      "run.sh": { mode: "100755", content: "echo 1\n" },
      link: { mode: "120000", content: "src" },
      vendor: { mode: "160000", content: "1".repeat(40) },
      "logo.png": Buffer.from([137, 80, 0, 1]),
      "wide.txt": Buffer.from("\ufeffhello", "utf16le"),
      "huge.txt": "x".repeat(LIMITS.fileBytes + 1),
      ".gitignore": "dist/\n*.log\n",
      "src/.gitignore": "!kept.log\n",
      "dist/tracked.js": "1\n",
    });
  });

  it.each<[Edit, RegExp]>([
    [{ path: "src/a.js", old_text: "= 1;", new_text: "= 2;" }, /more than once, at lines 1, 2/],
    [
      { path: "src/a.js", old_text: "function add(a,b) {\n\treturn a+b;", new_text: "" },
      /from line 3:\nfunction add\(a, b\)/,
    ],
    [{ path: "src/a.js", old_text: "zebra", new_text: "" }, /Nothing in it is close/],
    [{ path: "src/a.js", old_text: "", new_text: "x" }, /empty old_text/],
    [{ path: "src/a.js", old_text: "one", new_text: "one" }, /nothing would change/],
    [{ path: "src/a.js", old_text: "one" }, /exactly one of/],
    [{ path: "src/a.js", content: "x", delete: true }, /exactly one of/],
    [{ path: "src/a.js" }, /exactly one of/],
    [{ path: "none.js", old_text: "a", new_text: "b" }, /does not exist/],
    [{ path: "none.js", delete: true }, /does not exist/],
    [{ path: "src", content: "x" }, /is a folder/],
    [{ path: "run.sh/x", content: "x" }, /which is a file/],
    [{ path: "link", content: "x" }, /symbolic link to src/],
    [{ path: "link/a.js", content: "x" }, /behind the symbolic link/],
    [{ path: "vendor", delete: true }, /is a submodule/],
    [{ path: "vendor/x", content: "x" }, /inside the submodule/],
    [{ path: "logo.png", content: "x" }, /is binary/],
    [{ path: "wide.txt", old_text: "h", new_text: "j" }, /UTF-16/],
    [{ path: "huge.txt", content: "x" }, /over 8 MiB/],
    [{ path: "a/.GIT/config", content: "x" }, /inside \.git/],
    [{ path: "src/../../x", content: "x" }, /outside the repository/],
    [{ path: "/x", content: "x" }, /is absolute/],
    [{ path: "dist/new.js", content: "x" }, /ignored by the rule "dist\/"/],
    [{ path: ":odd/x.log", content: "x" }, /^:odd\/x.log is ignored by the rule "\*\.log"/],
  ])("is refused whole for %j", async (edit, reason) => {
    const result = await stage([{ path: "fine.js", content: "x" }, edit]);
    expect(result.errors).toEqual([expect.stringMatching(reason)]);
    expect(result.patch.files).toEqual([]);
  });

  it("goes on top of what is staged, keeps modes, and can be sent twice", async () => {
    const whole = [
      { path: "./run.sh", content: "echo 2\n" },
      { path: "src/kept.log", content: "", old_text: "", new_text: "", delete: false },
      { path: "dist/tracked.js", content: "2\n" },
      { path: "logo.png", delete: true },
    ];
    const { patch, errors } = await stage(whole);
    expect(errors).toEqual([]);
    expect((await project.job.mirror.entries(patch.tree)).get("run.sh")?.mode).toBe("100755");
    expect(await stage(whole, patch)).toEqual({ patch, errors: [] });
    expect(await stage([], patch)).toEqual({ patch, errors: [] });
    const undone = await stage(
      whole.map(({ path }) => ({ path, restore: true })),
      patch,
    );
    expect(undone).toEqual({ patch: { tree: project.tree, diff_base64: "", files: [] }, errors: [] });
  });

  it("refuses a patch past the limit, and loses nothing that was staged", async () => {
    const { patch } = await stage([{ path: "fine.js", content: "x" }]);
    const many = Array.from({ length: LIMITS.patchFiles }, (_, index) => ({ path: `n/${index}`, content: "x" }));
    expect(await stage(many, patch)).toEqual({ patch, errors: [expect.stringMatching(/501 files/)] });
  });

  it("writes the trees that git itself builds from the diff", async () => {
    const name = fc.constantFrom("src", "a.js", "a", "a-b", "a.b", "é", "run.sh", "x y", '"q"');
    const path = fc.array(name, { minLength: 1, maxLength: 3 }).map((parts) => parts.join("/"));
    const edit = fc.oneof(fc.record({ path, content: fc.string() }), fc.record({ path, delete: fc.constant(true) }));
    const start = [
      { path: "src/a.js", delete: true },
      { path: "run.sh", delete: true },
    ];
    const elsewhere = makeJob(project.repository, { tenant: "other" }).mirror;
    const property = fc.asyncProperty(fc.array(edit, { minLength: 3, maxLength: 6 }), async (edits) => {
      let { patch } = await stage(start);
      for (const each of edits) ({ patch } = await stage([each], patch));
      expect(await elsewhere.treeOf({ commit: project.commit, patch })).toBe(patch.tree);
      expect([...(await project.job.mirror.entries(patch.tree))]).toEqual([...(await elsewhere.entries(patch.tree))]);
    });
    await fc.assert(property, { seed: 3, numRuns: 20 });
  });
});
