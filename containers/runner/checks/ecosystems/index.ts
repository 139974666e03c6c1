import type { Ecosystem } from "../ecosystem.ts";
import { javascript } from "./javascript/index.ts";

export const ECOSYSTEMS: Ecosystem[] = [javascript];
