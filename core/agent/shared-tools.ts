import * as z from "zod";
import { checkBrief, pathsToCheck } from "../policy/brief.ts";
import { type RunnerDoor, runJob } from "../runner/client.ts";
import { TeamBrief } from "../schemas/reports.ts";
import type { BriefRules } from "../steps/planning.ts";
import { bullets } from "../text.ts";
import type { TurnContext } from "./context.ts";
import { refused, type Tool, type ToolResult, tool } from "./tool.ts";

export interface RunnerEnv {
  RUNNER: RunnerDoor;
}

/** A hand-in with no check but its schema, stored as an artifact of this kind. */
export const handIn = <Schema extends z.ZodType>(
  context: TurnContext<unknown>,
  { name, description, kind }: { name: string; description: string; kind: string },
  schema: Schema,
): Tool<z.output<Schema>> =>
  tool(name, description, schema, async (done) => {
    await context.save(kind, done);
    return { text: "Received.", done };
  });

/** Holds a brief to the real tree, whoever wrote it. An accepted one is stored and reported. */
export async function acceptBrief(
  context: TurnContext<RunnerEnv>,
  { commit, rules }: { commit: string; rules: z.infer<typeof BriefRules> },
  written: unknown,
): Promise<ToolResult<never>> {
  const brief = TeamBrief.parse(written);
  for (const file of [...brief.files_to_create, ...brief.files_to_modify]) file.path = file.path.replace(/^\.\//, "");
  const paths = pathsToCheck(brief);
  const { kinds } = await runJob(context.env.RUNNER, context.scope, "stat", { commit, paths });
  const reasons = checkBrief(brief, rules, new Map(paths.map((path, index) => [path, kinds[index] ?? "missing"])));
  if (!brief.acceptance_criteria.some((criterion) => criterion.trim()))
    reasons.push("Give at least one acceptance criterion, for the review to answer.");
  if (reasons.length) {
    context.report.findings.push({ code: "brief-invalid", message: reasons.join(" ") });
    return refused(`The brief was refused:\n${bullets(reasons)}`);
  }
  await context.save("brief", brief);
  context.report.brief = brief;
  return { text: "Brief accepted." };
}

/** Tools that any member may be given. */
export function sharedTools({ turn, report }: TurnContext<unknown>): Tool[] {
  return [
    tool(
      "ask_explorer",
      "Have a cheaper model read widely and report back.",
      z.object({ question: z.string() }),
      ({ question }) => {
        report.asks.push({ of: "explorer", question });
        return { text: "Asked." };
      },
    ),
    tool("note_backlog", "Record a problem outside this task.", z.object({ note: z.string().max(400) }), ({ note }) => {
      report.backlog.push(note);
      return { text: "Noted." };
    }),
  ].filter(({ name }) => turn.tools.includes(name));
}
