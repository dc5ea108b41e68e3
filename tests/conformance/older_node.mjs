// Lets the suite load on Node 20. It imports `fs.globSync` (Node 22), which its client mode never calls.
import fs from "node:fs";
import { register } from "node:module";

const asModule = (source) => `data:text/javascript,${encodeURIComponent(source)}`;

if (!fs.globSync) {
  const widerFs = asModule(`
    export * from "node:fs";
    export { default } from "node:fs";
    export function globSync() { throw new Error("fs.globSync needs Node 22"); }`);
  register(asModule(`
    export const resolve = (name, context, next) =>
      next(name === "fs" ? ${JSON.stringify(widerFs)} : name, context);`));
}
