import js from "@eslint/js";
import globals from "globals";

export default [
  // The fixtures of stored formats hold scripts that do not compile.
  { ignores: ["**/target/", "**/.venv/", "crates/cosmolite/tests/formats/"] },
  js.configs.recommended,
  { rules: { eqeqeq: "error", "no-var": "error", "prefer-const": "error" } },
  { ignores: ["crates/**"], languageOptions: { globals: globals.node } },
  // What the binary serves runs in a browser.
  { files: ["crates/server/**"], languageOptions: { globals: globals.browser } },
  // Stored procedures and triggers, which the SDK tests send to the emulator.
  {
    files: ["tests/server-side/**"],
    languageOptions: { sourceType: "script", globals: { getContext: false, __: false, ErrorCodes: false } },
    rules: { "no-unused-vars": ["error", { vars: "local" }] },
  },
];
