import * as z from "zod";
import { ChangedFile, TestClaim } from "../schemas/patch.ts";

export const AGENTS = [
  "project-mapper",
  "investigator",
  "project-explorer",
  "feature-developer",
  "qa-tester",
  "notifier",
  "librarian",
] as const;
export type AgentName = (typeof AGENTS)[number];

export const bindingName = (agent: AgentName): string => agent.toUpperCase().replaceAll("-", "_");
export const modeVariable = (agent: AgentName): string => `${bindingName(agent)}_MODE`;

export interface Contract<Input extends z.ZodType, Output extends z.ZodType> {
  agent: AgentName;
  /** What the step spends, and so what must be reserved for it. */
  uses: "model" | "runner" | "nothing";
  description: string;
  input: Input;
  output: Output;
}

export const contract = <Input extends z.ZodType, Output extends z.ZodType>(
  definition: Contract<Input, Output>,
): Contract<Input, Output> => definition;

/** A patch by the key of its artifact, with what is small enough to pass around. */
export const PatchRef = z.object({
  key: z.string(),
  tree: z.string(),
  files: z.array(ChangedFile),
  summary: z.string(),
  tests: z.array(TestClaim),
});
export type PatchRef = z.infer<typeof PatchRef>;
