import * as z from "zod";
import { codebaseTools } from "#core/agent/codebase.ts";
import type { TurnContext } from "#core/agent/context.ts";
import type { ModelStep } from "#core/agent/define-agent.ts";
import { loadPatch } from "#core/agent/patches.ts";
import { promptOf } from "#core/agent/prompt.ts";
import { sharedTools } from "#core/agent/shared-tools.ts";
import { tool } from "#core/agent/tool.ts";
import { linesOf, renderDiff } from "#core/policy/diff.ts";
import { CriterionAnswer, MAX_FINDINGS, Resolution, ReviewFinding } from "#core/schemas/reports.ts";
import { STEPS, type StepInput } from "#core/steps/index.ts";
import { clip, tagged } from "#core/text.ts";
import type { Env } from "./env.ts";

const DIFF_CHARS = 100_000;

const numbered = (items: string[]): string => items.map((item, index) => `${index + 1}. ${item}`).join("\n");

const TerseAnswer = CriterionAnswer.extend({
  evidence: CriterionAnswer.shape.evidence.default("").describe("Only if unmet"),
}).refine(({ verdict, evidence }) => verdict === "met" || evidence.trim(), "Give evidence for an unmet criterion.");

/** One answer for each criterion, or on a re-check for each finding. */
function schemaFor({ brief, terse, recheck }: StepInput<"review">): z.ZodType<{ findings: ReviewFinding[] }> {
  const findings = z.array(ReviewFinding).max(MAX_FINDINGS).default([]);
  return recheck
    ? z.object({ resolutions: z.array(Resolution).length(recheck.length), findings })
    : z.object({
        criteria: z.array(terse ? TerseAnswer : CriterionAnswer).length(brief.acceptance_criteria.length),
        findings,
      });
}

/** The changed file that a model means, which it may spell as git does, or by its last segments. */
function fileMeant(written: string, paths: string[]): string | undefined {
  const exact = [written, written.replace(/^[.ab]?\//, "")].find((path) => paths.includes(path));
  const [only, another] = paths.filter((path) => path.endsWith(`/${written}`));
  return exact ?? (another ? undefined : only);
}

async function onTheDiff(
  findings: ReviewFinding[],
  patchKey: string,
  context: TurnContext<Env>,
): Promise<ReviewFinding[]> {
  if (!findings.length) return [];
  const files = linesOf(await loadPatch(context, patchKey));
  return findings
    .map((finding) => ({ ...finding, file: fileMeant(finding.file, [...files.keys()]) ?? "" }))
    .filter((finding) => files.get(finding.file)?.some(({ line }) => line === finding.line));
}

export const review: ModelStep<"review", Env> = {
  maxTurns: 8,
  effort: "low",
  async open(input, context) {
    const { brief, patch, recheck } = input;
    const diff = tagged("diff", clip(renderDiff(await loadPatch(context, patch.key)), DIFF_CHARS));
    context.report.actions.push({ tool: "context", target: patch.files.map(({ path }) => path).join(", ") });
    if (!recheck) return { prompt: promptOf(input, diff, tagged("criteria", numbered(brief.acceptance_criteria))) };
    const findings = numbered(recheck.map(({ file, line, message }) => `${file}:${line} ${message}`));
    const instruction =
      "This is a re-check of the findings below and nothing else. Resolve each in order, with evidence from the code: fixed, refuted (the finding was wrong), or open. Report as new findings only faults that the fixes brought in.";
    return {
      prompt: promptOf(input, diff, instruction, tagged("findings", findings), tagged("developer-says", patch.summary)),
    };
  },
  tools: (input, context) => [
    ...codebaseTools(context, () => ({ commit: input.commit, patch_key: input.patch.key })),
    ...sharedTools(context),
    tool("submit_review", "Hand in the review.", schemaFor(input), async (written) => {
      const findings = await onTheDiff(written.findings, input.patch.key, context);
      const done = STEPS.review.output.parse({ ...written, findings });
      await context.save("review", { ...done, dropped: written.findings.length - findings.length });
      return { text: "Received.", done };
    }),
  ],
};
