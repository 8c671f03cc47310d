// `tsc --checkJs` for the files that are named. tsc itself would also report on the exempt files that they import.

import process from "node:process";
import ts from "typescript";

const { config } = ts.readConfigFile("tsconfig.json", ts.sys.readFile);
const { options, errors } = ts.parseJsonConfigFileContent(config, ts.sys, ".");
const files = process.argv.slice(2);
const program = ts.createProgram(files, options);
const faults = [...errors, ...files.flatMap((file) => ts.getPreEmitDiagnostics(program, program.getSourceFile(file)))];

process.stdout.write(ts.formatDiagnostics(faults, ts.createCompilerHost(options)));
process.exitCode = faults.length ? 1 : 0;
