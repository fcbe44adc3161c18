// Works with the names of files. A file's name is its path in the studio's folder, with forward slashes.
export const graphSuffix = ".graph.json";
export const rigSuffix = ".rig.json";
const layoutSuffix = ".layout.json";

// Returns whether `file`, in any letter case, ends with the lower-case `suffix`.
const hasSuffix = (file: string, suffix: string): boolean => file.toLowerCase().endsWith(suffix);
export const isJson = (file: string): boolean => hasSuffix(file, ".json");
export const isRig = (file: string): boolean => hasSuffix(file, rigSuffix);
export const isLayout = (file: string): boolean => hasSuffix(file, layoutSuffix);
// Returns whether `file` is a graph. Any JSON file that is not a rig or a layout counts as one.
export const isGraph = (file: string): boolean => isJson(file) && !isRig(file) && !isLayout(file);

// Returns a file's name without its folder.
export const fileName = (file: string): string => file.split(/[/\\]/).at(-1) ?? "";
// Returns a file's name without its folder, up to the first dot.
export const stem = (file: string): string => fileName(file).split(".")[0] ?? "";
// Returns the path of a graph's layout file, which stores where the graph's nodes are drawn.
export const layoutOf = (graph: string): string => graph.replace(/(\.graph)?\.json$/i, layoutSuffix);

// Resolves `path` relative to the folder of the file `from`, and normalizes the result.
export function resolve(from: string, path: string): string {
  const parts = from.split("/").slice(0, -1);
  for (const part of path.split(/[/\\]/)) {
    if (part === ".." && parts.length > 0 && parts.at(-1) !== "..") parts.pop();
    else if (part !== "." && part !== "") parts.push(part);
  }
  return parts.join("/");
}

// Returns the path of `file` relative to the folder of the file `from`. This is the inverse of resolve().
export function relative(from: string, file: string): string {
  const [folders, parts] = [from.split("/").slice(0, -1), file.split("/")];
  while (folders.length > 0 && folders[0] === parts[0]) {
    folders.shift();
    parts.shift();
  }
  return [...folders.map(() => ".."), ...parts].join("/");
}
