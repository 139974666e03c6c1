import type { Role } from "../runner/job.ts";
import type { Repo } from "../tenants/repos.ts";

/** The value of git's `Authorization` header for a job in this role. */
export async function gitAuthorization(repo: Repo, _role: Role): Promise<string | undefined> {
  const credentials =
    repo.git_credentials ?? (repo.forge && { username: "x-access-token", password: repo.forge.token });
  return credentials && `Basic ${Buffer.from(`${credentials.username}:${credentials.password}`).toString("base64")}`;
}
