import { workspaceSuite } from "./workspace-suite.ts";

process.env.RUNNER_OVERLAYS = "off";
workspaceSuite(false);
