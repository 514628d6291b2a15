"use strict";

const { spawn } = require("node:child_process");
const { createInterface } = require("node:readline");

const { findBinary } = require("./binary.js");

const LOG_CHARACTERS_KEPT = 4096;
// The other variables describe the developer's own emulator, whose port and data a test must not take.
const INHERITED_VARIABLES = ["COSMOLITE_CERT_DIR", "COSMOLITE_LOG_LEVEL"];

/**
 * Runs the binary until `stop`. The system closes its standard input when this process ends, even
 * if killed, and then it stops too.
 * @param {string[]} flags
 * @returns {Promise<{ banner: import("./index.js").Connection, stop: () => Promise<void> }>}
 */
async function launch(flags) {
  const child = spawn(findBinary(), ["--banner", "json", "--stop-with-stdin", ...flags], {
    env: environment(),
    windowsHide: true,
  });
  let log = "";
  child.stderr.setEncoding("utf8").on("data", (text) => {
    log = (log + text).slice(-LOG_CHARACTERS_KEPT);
    process.stderr.write(text);
  });
  child.on("error", (error) => (log += error.message));
  const closed = new Promise((resolve) => child.on("close", resolve));
  const handles = /** @type {import("node:net").Socket[]} */ ([child, child.stdin, child.stdout, child.stderr]);

  async function stop() {
    handles.forEach((handle) => handle.ref());
    child.stdin.destroy();
    await closed;
  }

  const firstLine = new Promise((resolve) => createInterface(child.stdout).once("line", resolve));
  const line = await Promise.race([firstLine, closed.then(() => "")]);
  if (!line.startsWith("{")) {
    await stop();
    throw new Error(`cosmolite did not start: ${log.trim() || line || `it ended with status ${child.exitCode}`}`);
  }
  // An emulator that nobody stops must not keep the test run from ending.
  handles.forEach((handle) => handle.unref());
  return { banner: JSON.parse(line), stop };
}

function environment() {
  const inherited = Object.entries(process.env).filter(
    ([name]) => !name.startsWith("COSMOLITE_") || INHERITED_VARIABLES.includes(name),
  );
  return { ...Object.fromEntries(inherited), COSMOLITE_PORT: "0", COSMOLITE_CONFIG: "none" };
}

module.exports = { launch };
