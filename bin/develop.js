// `npm test`, `npm run bench`, and the build that npm runs before it packs a folder or a git URL.
import { handOver, installDependencies } from "./prepare.js";

installDependencies();
handOver({ bench: "bench/main.ts", pack: "cli/pack.ts" }[process.argv[2] ?? ""] ?? "cli/check-project.ts");
