// The lint rules for the studio's page, the web package, its samples and their tests.
import javascript from "@eslint/js";
import hooks from "eslint-plugin-react-hooks";
import { relative } from "node:path";
import typescript from "typescript-eslint";

const page = "server/posecast/studio/page";

// The folders of the page, from the lowest layer to the highest. A folder may import only from those before it. "api"
// is the file api.ts.
const layers = [
  "json",
  "api",
  "project",
  "widgets",
  "graph",
  "masks",
  "preview",
  "live",
  "clips",
  "canvas",
  "inspector",
  "panels",
  "frame",
];

// Forbids each layer to import from the layers above it.
const layerConfigs = layers.slice(0, -1).map((layer, index) => ({
  files: [`${page}/src/${layer}/**/*.{ts,tsx}`, `${page}/src/${layer}.ts`],
  rules: {
    "no-restricted-imports": [
      "error",
      {
        patterns: [
          {
            regex: `^${layer === "api" ? "\\./" : "(\\.\\./)+"}(${layers.slice(index + 1).join("|")})(/|$)`,
            message: `'${layer}' may import only from the layers before it in eslint.config.js.`,
          },
        ],
      },
    ],
  },
}));

// Reports each import that leads back to its own file. Imports of types count too, since they also tie two files
// together.
const noImportCycles = {
  meta: { type: "problem", schema: [], messages: { cycle: "This import makes a cycle: {{files}}." } },
  create(context) {
    const { program, esTreeNodeToTSNodeMap } = context.sourceCode.parserServices;
    const checker = program.getTypeChecker();
    const ownFile = esTreeNodeToTSNodeMap.get(context.sourceCode.ast);

    // Returns the file that an import or export statement names, if it is one of the page's own.
    const targetOf = ({ moduleSpecifier }) =>
      moduleSpecifier?.text.startsWith(".")
        ? checker.getSymbolAtLocation(moduleSpecifier)?.valueDeclaration
        : undefined;

    // Returns a chain of imports from `file` back to the file that is being linted, if there is one.
    const chainBack = (file, seen) => {
      if (file === ownFile) return [file];
      if (!file?.statements || seen.has(file)) return undefined;
      seen.add(file);
      for (const statement of file.statements) {
        const rest = chainBack(targetOf(statement), seen);
        if (rest) return [file, ...rest];
      }
      return undefined;
    };

    return {
      "ImportDeclaration, ExportNamedDeclaration, ExportAllDeclaration"(node) {
        const chain = chainBack(targetOf(esTreeNodeToTSNodeMap.get(node)), new Set());
        if (!chain) return;
        const files = [ownFile, ...chain].map(({ fileName }) => relative(`${page}/src`, fileName)).join(" -> ");
        context.report({ node, messageId: "cycle", data: { files } });
      },
    };
  },
};

// The globals of browsers and of Node.js that the plain JavaScript files use.
const globals = `
  AbortSignal AudioContext FormData TextDecoder URL URLSearchParams WebAssembly WebSocket console document fetch history
  location performance process requestAnimationFrame setInterval setTimeout window
`.match(/\w+/g);

export default [
  { ignores: ["build"] },
  ...typescript.config(
    { files: ["tests/studio/**/*.ts"], extends: [javascript.configs.recommended, typescript.configs.recommended] },
    {
      files: [`${page}/**/*.{ts,tsx}`],
      extends: [
        javascript.configs.recommended,
        typescript.configs.recommendedTypeChecked,
        hooks.configs["recommended-latest"],
      ],
      languageOptions: { parserOptions: { projectService: true } },
      plugins: { posecast: { rules: { "no-import-cycles": noImportCycles } } },
      rules: {
        eqeqeq: ["error", "smart"],
        "@typescript-eslint/switch-exhaustiveness-check": "error",
        "posecast/no-import-cycles": "error",
      },
    },
  ),
  ...layerConfigs,
  ...typescript.config({
    files: ["sdk/web/**/*.ts"],
    extends: [javascript.configs.recommended, typescript.configs.recommendedTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    rules: { eqeqeq: "error" },
  }),
  {
    ...javascript.configs.recommended,
    files: ["client_samples/**/*.js", "tests/engines/web/*.js", "tests/platforms/*.js"],
    languageOptions: { globals: Object.fromEntries(globals.map((name) => [name, false])) },
  },
];
