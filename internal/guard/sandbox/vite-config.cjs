// Node loads this first where the sandbox refuses writes to the project.
// Vite and Vitest bundle their configuration to NAME.timestamp-N.mjs in the
// project and import it from there, and no variable moves that file. This
// sends the write, and the import that follows, to the private temporary folder.
const { promises } = require("node:fs");
const write = promises.writeFile;

promises.writeFile = function (file, ...rest) {
  if (typeof file !== "string" || !/\.timestamp-[\da-f-]+\.mjs$/.test(file)) return write(file, ...rest);

  const path = require("node:path");
  const url = require("node:url");
  const moved = path.join(__dirname, path.basename(file));
  const toURL = url.pathToFileURL;
  url.pathToFileURL = (name, ...options) => toURL(name === file ? moved : name, ...options);
  require("node:module").syncBuiltinESMExports();
  return write(moved, ...rest);
};
