import { createHash } from "node:crypto";

export const sha256 = (text: string): string => createHash("sha256").update(text).digest("hex");

/** Names content. Not for secrets. */
export const shortHash = (value: unknown): string =>
  sha256(typeof value === "string" ? value : JSON.stringify(value)).slice(0, 16);
