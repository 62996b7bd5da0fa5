// Print the exports of an installed package as the TypeScript compiler lists them, in JSON:
//   node typescript_exports.cjs PROJECT NAME
const fs = require("fs");
const path = require("path");

const [project, name] = process.argv.slice(2);
const ts = require(path.join(project, "node_modules/typescript"));
const options = {
  module: ts.ModuleKind.ESNext,
  moduleResolution: ts.ModuleResolutionKind.Bundler,
  target: ts.ScriptTarget.ESNext,
  types: [],
};
// A wildcard that opens a folder of the build lets users reach files that are no API.
const BUILD_FOLDER = /\/(dist|src|lib|esm|cjs|build|internal)\//;

function* strings(value) {
  if (typeof value === "string") yield value;
  else for (const inner of Object.values(value ?? {})) yield* strings(inner);
}

function* subpaths(folder) {
  if (!fs.existsSync(folder)) return;
  const { exports } = JSON.parse(fs.readFileSync(path.join(folder, "package.json")));
  const files = fs.readdirSync(folder, { recursive: true }).map((file) => `./${file}`);
  yield [".", false];
  for (const [key, value] of Object.entries(typeof exports === "object" ? exports : {})) {
    if (!key.includes("*")) {
      if (key.startsWith(".")) yield [key, false];
      continue;
    }
    for (const target of strings(value)) {
      const [start, end = ""] = target.split("*");
      for (const file of files.filter((each) => each.startsWith(start) && each.endsWith(end))) {
        const subpath = key.replace("*", file.slice(start.length, file.length - end.length));
        if (!/\.([cm]?ts|map|[cm]js)$/.test(subpath)) yield [subpath, BUILD_FOLDER.test(subpath)];
      }
    }
  }
}

const entries = new Map();
for (const folder of [name, `@types/${name.replace("@", "").replace("/", "__")}`]) {
  for (const [subpath, isInner] of subpaths(path.join(project, "node_modules", folder))) {
    const specifier = name + subpath.slice(1);
    const found = ts.resolveModuleName(specifier, path.join(project, "main.ts"), options, ts.sys).resolvedModule;
    if (/\.[cm]?tsx?$/.test(found?.extension)) entries.set(specifier, { file: found.resolvedFileName, isInner });
  }
}

const program = ts.createProgram([...entries.values()].map((entry) => entry.file), options);
const checker = program.getTypeChecker();

function place(declaration) {
  const file = declaration.getSourceFile();
  const line = (position) => file.getLineAndCharacterOfPosition(position).line + 1;
  const first = ts.isSourceFile(declaration) ? 1 : line(declaration.getStart());
  return [file.fileName.split("node_modules/").pop(), first];
}

const listed = [];
for (const [specifier, { file, isInner }] of entries) {
  const module =
    checker.getSymbolAtLocation(program.getSourceFile(file)) ??
    checker.getAmbientModules().find((each) => each.name === `"${specifier}"`);
  const assigned = module?.exports?.get("export=");
  for (const exported of new Set([...(module ? checker.getExportsOfModule(module) : []), assigned])) {
    const symbol = exported?.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(exported) : exported;
    const declarations = symbol?.declarations ?? [];
    const isRootNamespace = exported === assigned && declarations.every(ts.isModuleDeclaration);
    if (!declarations.length || isRootNamespace) continue; // the first: from a package that is not installed
    const isInternal = declarations.every((each) =>
      ts.getJSDocTags(each).some((tag) => ["internal", "private"].includes(tag.tagName.text)),
    );
    listed.push({
      entry: specifier,
      name: exported === assigned ? "default" : exported.name,
      places: declarations.map(place),
      private: isInner || isInternal,
    });
  }
}
process.stdout.write(JSON.stringify(listed));
