// Run while the image is built: prints which hosts its package managers use, since an instance cannot find out.
import { randomUUID } from "node:crypto";
import { confinement } from "../confinement/canary.ts";
import { allPackageHosts } from "../confinement/network/hosts.ts";
import type { Image } from "./image.ts";

const [home = ""] = process.argv.slice(2);
await confinement(home);
const { endpoints, failures } = await allPackageHosts(home);
if (failures.length > 0) throw new Error(`A package manager could not reach its registry:\n${failures.join("\n")}`);
console.log(JSON.stringify({ id: randomUUID(), package_hosts: endpoints } satisfies Image));
