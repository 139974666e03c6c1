// Loaded into wrangler, so that it ends, and frees the port, when the launcher is killed outright.
require("node:module").enableCompileCache();
if (process.connected) process.on("disconnect", () => process.kill(process.pid, "SIGTERM"));
