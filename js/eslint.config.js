// The rules for script mode's library and for the tests' scripts. scripts/lint sets NODE_PATH.
"use strict";

const { configs } = require("@eslint/js");
const globals = require("globals");

const rules = {
  ...configs.recommended.rules,
  curly: "error",
  eqeqeq: "error",
  "no-unused-vars": ["error", { argsIgnorePattern: "^_" }],
  "no-var": "error",
  "prefer-const": "error",
};

module.exports = [
  { ignores: ["**/*.ts"] },
  { rules },
  {
    // The library names what it uses with `require`, since a script may replace a global.
    files: ["js/lib/**/*.js"],
    languageOptions: { sourceType: "commonjs" },
    rules: { strict: ["error", "global"] },
  },
  { ignores: ["js/lib/**"], languageOptions: { globals: globals.node } },
  { files: ["**/*.js", "**/*.cjs"], languageOptions: { sourceType: "commonjs" } },
];
