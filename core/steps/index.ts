import type * as z from "zod";
import { BUILDING } from "./building.ts";
import { LEARNING } from "./learning.ts";
import { PLANNING } from "./planning.ts";
import { PUBLISHING } from "./publishing.ts";

/** Every A2A skill that an agent Worker offers the Task object. */
export const STEPS = { ...PLANNING, ...BUILDING, ...PUBLISHING, ...LEARNING };

export type StepName = keyof typeof STEPS;
export type StepInput<Name extends StepName> = z.output<(typeof STEPS)[Name]["input"]>;
export type StepOutput<Name extends StepName> = z.output<(typeof STEPS)[Name]["output"]>;
