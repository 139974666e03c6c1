import { extname } from "node:path/posix";
import { lintSource } from "@secretlint/core";
import { secretLintProfiler } from "@secretlint/profiler";
import { rules } from "@secretlint/secretlint-rule-preset-recommend";
import type { Finding } from "#core/schemas/finding.ts";
import type { FileChange } from "../change.ts";

// It would keep a mark for every rule and file for as long as the runner lives.
secretLintProfiler.setEnabled(false);

// The preset's filter would let a comment in the patch switch the scan off.
const RULES = rules
  .filter(({ meta }) => !meta.id.endsWith("filter-comments"))
  .map((rule) => ({ id: rule.meta.id, rule, options: { enableIDScanRule: true } }));

/** An account number identifies and does not authenticate. */
const NOT_SECRET = new Set(["AWSAccountID"]);

/** Installation tokens of GitHub Apps, whatever their inner layout: the preset knows only one. */
const LONG_APP_TOKEN = /\bghs_[\w.-]{60,}/;

async function secretsIn({ path, after, added }: FileChange): Promise<Finding[]> {
  if (!after || added.size === 0) return [];
  const { messages } = await lintSource({
    source: { content: after.text, filePath: path, ext: extname(path), contentType: "text" },
    options: { config: { rules: RULES }, noPhysicFilePath: true },
  });
  const kinds = new Map<number, string>();
  for (const [line, text] of added) if (LONG_APP_TOKEN.test(text)) kinds.set(line, "github");
  for (const { ruleId, messageId, loc } of messages) {
    const line = added.keys().find((number) => number >= loc.start.line && number <= loc.end.line);
    if (line && !NOT_SECRET.has(messageId)) kinds.set(line, ruleId.replace(/.*secretlint-rule-/, ""));
  }
  return [...kinds].map(([line, kind]) => ({
    code: "secret-in-patch",
    message: `Line ${line} of ${path} holds something shaped like a secret (${kind}).`,
    file: path,
    line,
    suggestion: "Read the value from the environment. In tests and docs, use a placeholder that is plainly not real.",
  }));
}

export const findSecrets = async (files: FileChange[]): Promise<Finding[]> =>
  (await Promise.all(files.map(secretsIn))).flat();
