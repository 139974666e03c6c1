import type { Approval } from "../tenants/repo-settings.ts";
import { matcher } from "./paths.ts";

/** CI workflows, and deployment and infrastructure files. */
export const isOperationsPath = matcher([
  "{.github/workflows,.github/actions,.gitea/workflows,.forgejo/workflows,.circleci,.buildkite,.woodpecker,.ci}",
  "{.gitlab-ci.yml,.travis.yml,.drone.yml,azure-pipelines.yml,bitbucket-pipelines.yml,Jenkinsfile}",
  "**/{Dockerfile,Dockerfile.*,*.dockerfile,Containerfile,Procfile,CODEOWNERS,Chart.yaml,Pulumi.yaml,cdk.json}",
  "**/{docker-compose*,compose,serverless,kustomization,render}.{yml,yaml}",
  "**/{wrangler.*,fly.toml,netlify.toml,vercel.json,*.tf,*.tfvars,*.bicep}",
  "{deploy,deployment,deployments,infra,infrastructure,ops,charts}",
  "**/{terraform,k8s,kubernetes,helm,ansible}",
]);

/** Why a person must approve a plan that touches `paths`, if one must. */
export function approvalReason(approval: Approval, protectedPaths: string[], paths: string[]): string | undefined {
  if (approval === "always") return "Every plan for this repository needs approval.";
  if (approval === "never") return undefined;
  // As in .gitignore, a pattern with no slash before its end matches at any depth.
  const isProtected = matcher(protectedPaths.map((glob) => (/\/./.test(glob) ? glob : `**/${glob}`)));
  const risky = paths.filter((path) => isOperationsPath(path) || isProtected(path));
  return risky.length ? `The plan touches operations files or protected paths: ${risky.join(", ")}.` : undefined;
}
