// Runs bot.js with stdout already sent to stderr, as some libraries print when imported.

import { takeStdout } from "./protocol.js";

takeStdout();
await import("./bot.js");
