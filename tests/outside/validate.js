// Runs the Khronos glTF validator on GLB files, and fails if any has an error.
// Usage: node validate.js FILE...

import { readFileSync } from "node:fs";
import validator from "gltf-validator";

const ERROR = 0;
const files = process.argv.slice(2);
let errors = 0;
for (const file of files) {
  const report = await validator.validateBytes(new Uint8Array(readFileSync(file)));
  for (const issue of report.issues.messages.filter((issue) => issue.severity === ERROR)) {
    console.error(`${file}: ${issue.pointer}: ${issue.code}: ${issue.message}`);
    errors += 1;
  }
}
console.log(`${files.length} files, ${errors} errors`);
process.exitCode = errors > 0 || files.length === 0 ? 1 : 0;
