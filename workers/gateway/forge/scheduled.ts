import type { Env } from "../env.ts";

export async function sweepForges(_env: Env): Promise<void> {}
