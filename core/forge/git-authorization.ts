import type { Role } from "../runner/job.ts";
import type { Repo } from "../tenants/repos.ts";
import { tokenFor } from "./github-app.ts";

const basic = (username: string, password: string): string =>
  `Basic ${Buffer.from(`${username}:${password}`).toString("base64")}`;

/** The value of git's `Authorization` header for a job in this role. An App's token writes only for `publish`. */
export async function gitAuthorization({ git_credentials, forge }: Repo, role: Role): Promise<string | undefined> {
  if (git_credentials) return basic(git_credentials.username, git_credentials.password);
  return forge && basic("x-access-token", await tokenFor(forge, role === "publish" ? "push" : "fetch"));
}
