// Loaded into wrangler, so that it ends, and frees the port, when the launcher is killed outright.
import { enableCompileCache } from "node:module";

enableCompileCache();
process.on("disconnect", () => process.kill(process.pid, "SIGTERM"));
