// `npm test` and `npm run bench`.
import { handOver, installDependencies } from "./prepare.js";

installDependencies();
handOver(process.argv[2] === "bench" ? "bench/main.ts" : "cli/check-project.ts");
