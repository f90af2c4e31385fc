import { defineConfig } from "eslint/config";
import typescript from "typescript-eslint";

export default defineConfig(
  { ignores: ["claude-types/"] },
  { files: ["**/*.ts"], extends: [typescript.configs.recommended] },
  {
    files: ["hosts/**/*.ts"],
    extends: [typescript.configs.recommendedTypeChecked],
    languageOptions: {
      parserOptions: {
        project: ["./tsconfig.claude.json", "./tsconfig.pi.json"],
        tsconfigRootDir: import.meta.dirname,
      },
    },
    // The hosts' types demand a promise from many handlers that await nothing.
    rules: { "@typescript-eslint/require-await": "off" },
  },
);
