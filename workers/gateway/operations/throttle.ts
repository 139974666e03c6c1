import type { Env } from "../env.ts";
import type { Access, Caller } from "../route.ts";

export async function throttle(_env: Env, _caller: Caller, _access: Access): Promise<void> {}
