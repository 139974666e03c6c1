import { prove } from "./prove.ts";

export const PROOF_HANDLERS = { prove };
