import * as z from "zod";
import { savePatch } from "#core/agent/patches.ts";
import { acceptBrief } from "#core/agent/shared-tools.ts";
import { refused, type Tool, tool } from "#core/agent/tool.ts";
import { runJob } from "#core/runner/client.ts";
import { DevelopmentBrief, TestChange } from "#core/schemas/brief.ts";
import { Edit, type Patch, TestClaim } from "#core/schemas/patch.ts";
import type { StepOutput } from "#core/steps/index.ts";
import { type Context, type Input, requireWritable, stagedTree, withEdits } from "./staging.ts";

type Output = StepOutput<"develop">;

const Submission = z.object({
  summary: z.string().min(1).max(4000),
  edits: z.array(Edit).default([]),
  tests: z.array(TestClaim).default([]),
});

const listed = ({ files }: Patch): string =>
  files.map(({ path, added, removed }) => `${path} +${added} -${removed}`).join(", ");

export function developerTools(input: Input, context: Context): Tool<Output>[] {
  const { memo, report, turn } = context;
  const stage = async (patch: Patch): Promise<string> => {
    memo.staged = await savePatch(context, "staged", patch, memo.staged ?? { summary: "", tests: [] });
    return `Staged: ${listed(patch)}`;
  };
  /** Set while a call of this reply has failed in a way that would make a hand-in incomplete. */
  let blocked: string | undefined = input.brief ? undefined : "there is no accepted brief";

  const optional: Tool<Output>[] = [
    tool(
      "stage_edits",
      "Stage edits, shaped as in submit_patch, without handing in.",
      z.object({ edits: z.array(z.looseObject({})) }),
      async (call) => {
        const before = blocked;
        blocked = "an earlier stage_edits failed";
        const { data, error } = Submission.pick({ edits: true }).safeParse(call);
        if (!data) return refused(z.prettifyError(error));
        const text = await stage(await withEdits(input, context, data.edits));
        blocked = before;
        return { text };
      },
    ),
    tool(
      "run_command",
      "Run a shell command on the staged tree, offline. With keep, the files it writes are staged.",
      z.object({ command: z.string(), keep: z.boolean().optional() }),
      async ({ command, keep }) => {
        const at = await stagedTree(input, context);
        const { exit_code, output, patch } = await runJob(context.env.RUNNER, context.scope, "run", {
          ...at,
          command,
          keep,
        });
        const text = `${output}\n${exit_code === null ? "Stopped at its deadline." : `Exit code ${exit_code}.`}`;
        if (!patch) return { text };
        const before = new Set(at.patch?.files.map((file) => JSON.stringify(file)));
        const wrote = patch.files.filter((file) => !before.has(JSON.stringify(file))).map(({ path }) => path);
        requireWritable(input, context, wrote);
        return { text: `${text}\n${await stage(patch)}`, wrote };
      },
    ),
    tool(
      "ask_test_change",
      "Ask the Tech Lead for leave to change old tests.",
      z.object({ tests: z.array(TestChange).min(1) }),
      ({ tests }) => {
        report.asks.push({ of: "tech-lead", tests });
        return { text: "Asked." };
      },
    ),
    tool(
      "return_brief",
      "Send an unworkable brief back to the Tech Lead.",
      z.object({ reason: z.string().max(2000) }),
      ({ reason }) => ({
        text: "Sent back.",
        done: { returned: reason, staged: memo.staged },
      }),
    ),
  ];

  const submitBrief = tool("submit_brief", "Hand in the brief.", DevelopmentBrief, async (written) => {
    const { rules, commit } = input;
    if (!rules) return { text: "The earlier brief stands. Call submit_patch, or return_brief if it cannot work." };
    const result = await acceptBrief(context, { commit, rules }, written);
    blocked = result.error ? "the brief was refused" : undefined;
    return result;
  });

  const submitPatch = tool(
    "submit_patch",
    "Stage edits on top of what is staged, and hand it all in. Each edit has old_text and new_text, or content, or delete, or restore.",
    Submission,
    async ({ summary, edits, tests }) => {
      const patch = await withEdits(input, context, edits);
      memo.staged = await savePatch(context, blocked ? "staged" : "patch", patch, {
        summary,
        tests: tests.length ? tests : (memo.staged?.tests ?? []),
      });
      if (blocked)
        return {
          ...refused(
            `These edits are staged but not handed in, because ${blocked}. Mend that, then call submit_patch with no edits.`,
          ),
          wrote: [...new Set(edits.map(({ path }) => path))],
        };
      return { text: `Handed in: ${listed(patch)}`, done: { patch: memo.staged } };
    },
  );

  return [
    ...optional.filter(({ name }) => turn.tools.includes(name)),
    ...(turn.tools.includes("submit_brief") ? [submitBrief] : []),
    submitPatch,
  ];
}
