import { existsSync, readFileSync } from "node:fs";
import * as z from "zod";

/** What `survey.ts` found while the image was built. */
const Image = z.object({ id: z.string(), package_hosts: z.array(z.string()) });
export type Image = z.infer<typeof Image>;

const { RUNNER_IMAGE: file, RUNNER_OUTBOUND: outbound, RUNNER_TOKEN: token } = process.env;

export const IMAGE = file && existsSync(file) ? Image.parse(JSON.parse(readFileSync(file, "utf8"))) : undefined;

/** In an instance with the internet off, the one address that leads out. Repository code never learns the token. */
export const OUTBOUND = outbound ? { url: new URL(outbound), authorization: `Bearer ${token}` } : undefined;

/** Whether this machine is the runner's image, started for one task, so that it is a sandbox itself. */
export const IS_OWN_INSTANCE =
  process.env.RUNNER_OWN_INSTANCE === "1" && process.getuid?.() === 0 && existsSync("/etc/agentikas");
