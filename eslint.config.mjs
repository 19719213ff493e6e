import js from "@eslint/js";
import globals from "globals";

const PAGES = ["web/**/*.js", "src/games/**/*.js"];

export default [
  { ignores: ["target/", "results/"] },
  js.configs.recommended,
  { rules: { eqeqeq: "error", "no-var": "error", "prefer-const": "error" } },
  // A page's scripts are joined into one, so each names what it takes from the others.
  { files: PAGES, languageOptions: { sourceType: "script", globals: globals.browser } },
  { ignores: PAGES, languageOptions: { globals: globals.node } },
  { files: ["tests/browser/**"], languageOptions: { globals: globals.browser } },
];
