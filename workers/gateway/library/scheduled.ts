import type { Env } from "../env.ts";

export async function schedulePasses(_env: Env): Promise<void> {}
