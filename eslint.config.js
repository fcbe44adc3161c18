import javascript from "@eslint/js";
import hooks from "eslint-plugin-react-hooks";
import typescript from "typescript-eslint";

export default [
  { ignores: ["build"] },
  ...typescript.config(
    { files: ["tests/studio/**/*.ts"], extends: [javascript.configs.recommended, typescript.configs.recommended] },
    {
      files: ["server/posecast/studio/page/**/*.{ts,tsx}"],
      extends: [
        javascript.configs.recommended,
        typescript.configs.recommendedTypeChecked,
        hooks.configs["recommended-latest"],
      ],
      languageOptions: { parserOptions: { projectService: true } },
      rules: { eqeqeq: ["error", "smart"], "@typescript-eslint/switch-exhaustiveness-check": "error" },
    },
  ),
];
