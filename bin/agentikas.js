#!/usr/bin/env node
import { handOver, installDependencies } from "./prepare.js";

installDependencies();
handOver("cli/main.ts");
