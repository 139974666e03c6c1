import { defineAgent } from "#core/agent/define-agent.ts";
import type { Env } from "./env.ts";
import { learn } from "./learn.ts";
import { recall } from "./recall.ts";
import { reflect } from "./reflect.ts";

export default defineAgent<Env>("librarian", { recall, reflect, learn });
