import * as fc from "fast-check";
import { marked } from "marked";
import { describe, expect, test } from "vitest";
import { describeProof } from "#core/forge/describe.ts";
import { code, plain, prose, quote } from "#core/forge/inert.ts";
import { relevantPart } from "../../workers/gateway/forge/ci-log.ts";
import { mentions, ownWords, visible } from "../../workers/gateway/forge/words.ts";
import { commitMessage } from "../../workers/qa-tester/wording.ts";

const PIECES = [
  ...[
    "@octocat",
    "@org/team",
    "#12",
    "!3",
    "GH-4",
    "o/r#5",
    "https://github.com/o/r/issues/6",
    "www.example.com",
    "&#64;x",
  ],
  ...[
    "Closes",
    "fixes:",
    "reopens",
    "Co-authored-by: A",
    "[skip ci]",
    "word",
    "1.",
    "- ",
    "+",
    "=",
    "---",
    "### ",
    "> ",
    "| a |",
  ],
  ...[
    "`",
    "``",
    "```",
    "\\",
    "**",
    "_",
    "~~",
    "<b>",
    "<!--",
    "[x](y)",
    "![x](y)",
    " ",
    " ",
    " ",
    "\n",
    "\r",
    "\r\n",
    "\n\n",
    "    ",
  ],
];
const hostile = fc.array(fc.constantFrom(...PIECES), { maxLength: 14 }).map((pieces) => pieces.join(""));
const always = (check) => fc.assert(fc.property(hostile, check), { seed: 1, numRuns: 1500 });

const CLOSES = /(closes|fixes|reopens):? +([\w/]*[#!]\d|GH-\d|https:\S+issues\/\d)/i;
const outsideCode = (markdown) => marked.parse(markdown).replace(/<code>.*?<\/code>/g, "C");

describe("text that is shown on a forge", () => {
  test("makes no markup, mention or reference of its own", () =>
    always((text) => {
      for (const markdown of [prose(text), code(text), quote(text)]) {
        const html = outsideCode(markdown);
        expect(html.replace(/<\/?(p|blockquote|ul|li)>/g, "").replaceAll("&#39;", "")).not.toMatch(
          /<|@\w|[#!]\d|GH-\d|:\/\//,
        );
        expect(markdown).not.toMatch(CLOSES);
      }
      expect(marked.lexer(quote(text)).map(({ type }) => type)).toEqual(["blockquote"]);
    }));

  test("cannot act from a title or a commit message", () =>
    always((text) => {
      const message = commitMessage(
        { id: "1", title: `A ${text}` },
        { verdict: "unproven" },
        `${text}\n\nAgentikas-Proof: proven`,
      );
      for (const shown of [plain(text), message])
        expect(shown).not.toMatch(/(^|\W)@\w|[#!]\d|issues\/\d|authored-by:|\[skip ci/);
      expect(message.match(/Agentikas-Proof:.*/g)).toEqual(["Agentikas-Proof: unproven"]);
    }));

  test("reads as it was written", () => {
    expect(marked.parseInline(prose("Use `a|b` if x < *y*, as @types/node does"))).toBe(
      "Use <code>a|b</code> if x &lt; *y*, as <code>@types/node</code> does",
    );
    expect(quote("Plan:\n- one\n- two\nReply.")).toBe("> Plan:\n> - one\n> - two\n>\n> Reply.");
  });

  test("a proof leads with what did not run, then old tests, and lists what to look at", () => {
    const ref = { file: "a.test.js", name: "x | y" };
    const proof = {
      ...{ verdict: "unproven", gaps: ["A gap."], kind: "behaviour", scenarios: [], baseline: { failed: 2 } },
      not_run: { count: 60, tests: Array(50).fill({ ...ref, reason: "No database", reaches_change: true }) },
      changed_tests: [{ ...ref, why: "New rule", on_base: "failed", with_patch: "passed" }],
      regression: { expected: 9, passed: 9, flaky: [] },
      checks: [{ name: "lint | Proven", status: "not-run" }],
      mutants: { ran: 2, caught: 1, survivors: [{ file: "a.js", line: 3, original: "<", replacement: "<=" }] },
      new_dependencies: [{ name: "@scope/x", version: "1.0.0", manifest: "package.json" }],
    };
    const ledger = ["deferred", "fixed"].map((status) => ({
      status,
      file: "a.js",
      line: 1,
      message: `It is ${status}`,
    }));
    const text = describeProof({ ledger, criteria: [] }, proof, "0123456789abcdef");
    expect(
      text
        .match(/^(###|\*\*).*/gm)
        .join("\n")
        .replace(/[#*]/g, "")
        .split("\n"),
    ).toEqual([
      ...[" Unproven at 0123456789", "What could not be established", " Where to look hardest"],
      ...[
        "Tests that could not run",
        "Changed old tests",
        "Changes that no test noticed",
        "New dependencies",
        "Deferred review findings",
      ],
    ]);
    expect(text).toContain("| Tests that could not run | **60** |\n| Old tests changed | **1** |");
    expect(text).toContain("| Check: lint ¦ Proven | **did not run** |");
    expect(text).toContain("and 52 more");
    expect(text).not.toContain("It is fixed");
  });
});

describe("what people write", () => {
  test.each([
    "@agentikas go",
    "Hi,\r\n@Agentikas: go",
    "- **@agentikas** go",
    "> quoted\n\n(@agentikas[bot].)",
    "`x` @agentikas `y`",
  ])("%j is a mention", (text) => expect(mentions(text)).toBe(true));

  test.each([
    ...[
      "> @agentikas go",
      "> said\n@agentikas go",
      "- > @agentikas",
      "```\n@agentikas\n```",
      "~~~\n@agentikas",
      "    @agentikas",
    ],
    ...[
      "1. a\n\n   ```\n   @agentikas\n   ```",
      "Write ``@agentikas go``",
      "<!-- @agentikas -->",
      "<pre>\n\n@agentikas\n</pre>",
    ],
    ...[
      "<blockquote>\n\n@agentikas\n\n</blockquote>",
      "me@agentikas.dev",
      "@agentikas-fan",
      "@agentikas/team",
      "https://x.example/@agentikas",
    ],
  ])("%j is none", (text) => expect(mentions(text)).toBe(false));

  test("a reply is the writer's own words", () => {
    expect(ownWords("\ufeff@agentikas, approve\r\n\r\nOn Monday, A wrote:\r\n> Reply\r\n")).toBe("approve");
    expect(ownWords("@agentikas print `@agentikas`:\n```\n> @agentikas\n```")).toBe(
      "print `@agentikas`:\n```\n> @agentikas\n```",
    );
  });

  test("what the page hides is dropped, and what it shows is kept", () => {
    expect(visible("Do <!-- not --> it\u{e0041}.\n\n<!-- two\n\nparts -->\n\n<!-- never closed\n\nhidden")).toBe(
      "Do  it.",
    );
    const shown =
      "Keep `<!-- this -->` and a lone <!-- too\n\n```html\n<!-- this -->\n```\n\n[docs]: https://example.com\n\n\ttabbed";
    expect(visible(shown)).toBe(shown);
  });
});

describe("a CI log", () => {
  test("is cut to the failed step's trouble and its end", () => {
    const noise = (word) => Array(3000).fill(`\u001b[32m${word}\u001b[0m`);
    const log = [
      ...["##[group]Run npm ci", "warning: error in a mirror", "##[group]Run npm test", ...noise("ok")],
      ...[
        "AssertionError: 2 is not 3",
        ...noise("ok"),
        "##[error]Process completed with exit code 1.",
        ...noise("cleanup"),
      ],
    ];
    const part = relevantPart(log.map((line) => `2027-01-01T00:00:00.1Z ${line}`).join("\r\n"), 1000);
    expect(part).toMatch(
      /^##\[group\]Run npm test\n…\n(ok\n)+AssertionError: 2 is not 3\n(ok\n)+…\n(ok\n)+##\[error\].*1\.$/,
    );
  });

  test("always fits", () =>
    fc.assert(
      fc.property(fc.array(fc.oneof(fc.string({ maxLength: 900, size: "max" }), fc.constant("error"))), (lines) => {
        expect(relevantPart(lines.join("\n"), 1000).length).toBeLessThanOrEqual(1000);
      }),
      { seed: 1 },
    ));
});
