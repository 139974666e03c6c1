import { packConsole } from "./instance/console.ts";

await packConsole();
