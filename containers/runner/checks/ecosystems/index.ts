import type { Ecosystem } from "../ecosystem.ts";
import { go } from "./go/index.ts";
import { javascript } from "./javascript/index.ts";
import { python } from "./python/index.ts";
import { rust } from "./rust/index.ts";

export const ECOSYSTEMS: Ecosystem[] = [javascript, python, go, rust];
