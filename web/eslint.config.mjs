import js from "@eslint/js";
import globals from "globals";

// Paths are from the root of the repository, where `npm run lint` runs ESLint.
const PAGES = ["web/**/*.js"];

export default [
  { ignores: ["target/", "results/"] },
  js.configs.recommended,
  { rules: { eqeqeq: "error", "no-var": "error", "prefer-const": "error" } },
  // A page's scripts are joined into one, so each names what it takes from the others.
  { files: PAGES, languageOptions: { sourceType: "script", globals: globals.browser } },
  { ignores: PAGES, languageOptions: { globals: globals.node } },
  { files: ["web/tests/**"], languageOptions: { globals: globals.browser } },
];
