"""Which modules a package has, and under which names their exports are described."""

import pytest

from tests.support.typescript import code, modules, reference, sections

FIRE = "export declare function fire(): void;"
WRONG = "export declare function wrong(): void;"


def declared(*names):
    return "\n".join(f"export declare function {name}(): void;" for name in names)


@pytest.mark.parametrize(
    ("file", "manifest"),
    [
        ("index.d.ts", {}),
        ("t/a.d.ts", {"types": "./t/a.d.ts"}),
        ("t/a.d.ts", {"typings": "t/a"}),
        ("t/index.d.ts", {"types": "t"}),
        ("lib/a.d.ts", {"main": "lib/a.js"}),
        ("lib/a.d.mts", {"exports": "./lib/a.mjs"}),
        ("lib/a.d.cts", {"exports": {"require": "./lib/a.cjs"}}),
        ("src/a.ts", {"exports": {".": [{"worker": "./old/a.js"}, "./src/a.ts"]}}),
        ("a.d.mts", {"exports": {"require": {"types": "./old/a.d.ts"}, "import": {"types": "./a.d.mts"}}}),
        (
            "a.d.ts",
            {"exports": {"source": "./old/a.d.ts", "types@<=5.0": "./old/a.d.ts", "types": "./a.d.ts"}},
        ),
        ("a.d.ts", {"types": "a.d.ts", "exports": {".": "./dist/a.js"}}),
        (
            "new/a.d.ts",
            {"types": "a.d.ts", "typesVersions": {"<4": {"*": ["old/*"]}, ">=4": {"*": ["new/*"]}}},
        ),
    ],
)
def test_the_main_entry_point_is_the_compilers(file, manifest):
    result = reference({"old/a.d.ts": WRONG, file: FIRE}, **manifest)
    assert list(sections(result)) == ["kiln", "fire"]


def test_subpaths_and_patterns():
    exports = {
        ".": "./dist/index.js",
        "./cors": {"types": "./dist/middleware/cors.d.ts"},
        "./utils/*": "./dist/utils/*.js",
        "./utils/secret": None,
        "./dist/*": "./dist/*",
        "./../../escape": "./dist/index.js",
        "./package.json": "./package.json",
    }
    paths = ("index", "middleware/cors", "utils/url", "utils/secret", "inner")
    files = {f"dist/{path}.d.ts": declared(path.rpartition("/")[2]) for path in paths}
    result = reference(files, exports=exports)
    assert modules(result) == ["kiln", "kiln/cors", "kiln/utils/url"]
    assert sections(result, "kiln/cors")["cors"] == code("function cors(): void")


def test_without_exports_the_files_near_the_top_are_entry_points():
    files = {
        "index.d.ts": 'export * from "./core/fire";',
        "core/fire.d.ts": FIRE,
        "plugin/utc.d.ts": declared("utc"),
        "client/package.json": '{"types": "../dist/client.d.ts"}',
        "dist/client.d.ts": declared("hydrate"),
        "dist/test.d.ts": declared("mock"),
        "esm/index.d.ts": WRONG,
    }
    result = reference(files, typesVersions={"*": {"testing": ["dist/test.d.ts"]}})
    assert sorted(modules(result)) == ["kiln", "kiln/client", "kiln/plugin/utc", "kiln/testing"]


def test_every_form_of_re_export():
    files = {
        "index.d.ts": """
            import cool, { glaze as coat, type Cone } from "./b.js";
            import * as all from "./c";
            import c = require("./c");
            export * from "./a.js";
            export type * from "./types.ts";
            export * as tools from "./tools/index.js";
            export { default as vent, stack } from "#vent";
            export import trim = c.trim;
            export { cool, coat, type Cone };
            declare function hidden(): void;
        """,
        "a.d.ts": f'{FIRE}\nexport default function no(): void;\nexport * from "./index.js";',
        "b.d.ts": "export default function (): 1;\nexport function glaze(): 2;\nexport type Cone = 6;",
        "c.d.ts": declared("trim"),
        "types.d.ts": "export interface Options {}",
        "tools/index.d.ts": declared("rib"),
        "v.d.ts": "declare function v(): 3;\nexport { v as default, v as stack };",
    }
    found = sections(reference(files, exports="./index.js", imports={"#vent": "./v.js"}))
    assert set(found) == {
        "kiln",
        "fire",
        "Options",
        "tools",
        "tools.rib",
        "vent",
        "trim",
        "cool",
        "coat",
        "Cone",
    }
    assert found["cool"] == code("function cool(): 1")
    assert found["coat"] == code("function coat(): 2")
    assert found["vent"] == code("function vent(): 3") + "\n\nAlso exported as `stack`"


def test_a_declaration_file_exports_all_until_it_says_which():
    assert "spare" in sections(reference(f"{FIRE}\ndeclare const spare: 1;"))
    assert "spare" not in sections(reference(f"{FIRE}\ndeclare const spare: 1;\nexport {{}};"))


def test_an_assigned_namespace_gives_plain_names():
    text = "export = Kiln;\nexport as namespace Kiln;\ndeclare namespace Kiln { function useHeat(): 1; }"
    assert list(sections(reference(text))) == ["kiln", "useHeat"]


def test_an_assigned_function_is_named_for_the_package():
    text = """declare function k(): k.App;
        declare namespace k { function json(): void; interface App { listen(port: number): void } }
        export = k;"""
    result = reference(text)
    assert list(sections(result)) == ["kiln", "kiln.json", "App", "App.listen"]
    assert f'{code("function kiln(): k.App")}\n\nThe default export: `import kiln from "kiln"`' in result.text


def test_a_namespace_that_holds_every_export_is_their_prefix():
    files = {
        "index.d.ts": 'import * as k from "./all";\nexport * from "./all";\nexport { k, k as default };',
        "all.d.ts": declared("string", "number", "object", "union"),
    }
    found = sections(reference(files, exports="./index.js"))
    assert list(found) == ["kiln", "k", "k.string", "k.number", "k.object", "k.union"]
    assert 'import { k } from "kiln"' in found["k"]


def test_what_several_entry_points_offer_is_described_once():
    names = [f"step{number}" for number in range(12)]
    files = {
        "index.d.ts": f'export * from "./fire";\n{declared(*names)}',
        "fire.d.ts": f"/** Heats it. */\n{FIRE}",
        "fire.d.cts": f"/** Heats it. */\n{FIRE}",
        "extra.d.ts": f'export {{ fire as heat, step0 }} from "./index";\n{declared("extra")}',
    }
    exports = {".": "./index.js", "./v2": "./index.js", "./fire": "./fire.cjs", "./extra": "./extra.js"}
    result = reference(files, exports=exports)
    assert modules(result) == ["kiln", "kiln/extra"]
    assert result.text.count("Heats it.") == 1
    assert sections(result)["kiln"] == "Also imported as `kiln/v2`."
    assert 'Also exported as `import("kiln/extra").heat`, `kiln/fire`' in sections(result)["fire"]
    assert "from [`kiln`](../kiln.md#kiln): `heat`, `step0`" in sections(result, "kiln/extra")["kiln/extra"]


@pytest.mark.parametrize(
    ("subpath", "name", "is_legacy"),
    [("v1", "fire", True), ("v1", "v1", False), ("v3", "fire", False), ("legacy", "old", True)],
)
def test_an_older_version_is_marked(subpath, name, is_legacy):
    files = {"index.d.ts": FIRE, "other.d.ts": f"export function {name}(old: 1): void;"}
    result = reference(files, exports={f"./{subpath}": "./other.js", ".": "./index.js"})
    assert ("**Legacy**" in result.pages[f"api/kiln/{subpath}.md"].text) == is_legacy
    assert "**Legacy**" not in result.pages["api/kiln.md"].text


def test_ambient_modules_and_globals():
    files = {
        "index.d.ts": """/// <reference path="./more/store.d.ts" />
            declare module "kiln" { export function mount(): void; global { var KILN: 1; } }
            declare module "*.svg" { const url: string; export default url; }""",
        "more/store.d.ts": '/** Stores. */\ndeclare module "kiln/store" { function writable(): void; }',
    }
    result = reference(files)
    assert modules(result) == ["kiln", "kiln/store"]
    assert list(sections(result)) == ["kiln", "mount", "KILN"]
    assert sections(result, "kiln/store") == {
        "kiln/store": "Stores.",
        "writable": code("function writable(): void"),
    }


def test_declarations_merge_across_files_and_a_plugin_is_named():
    files = {
        "index.d.ts": """/// <reference path="./common/array.d.ts" />
            export = _; export as namespace _;
            declare const _: _.Static;
            declare namespace _ { interface Static {} }""",
        "common/array.d.ts": """import _ = require("../index");
            declare module "../index" { interface Static { chunk(): 1 } }""",
        "chunk.d.ts": 'import { chunk } from "./index";\nexport = chunk;',
        "utc.d.ts": 'export function utc(): void;\ndeclare module "kiln" { interface Static { local(): 2 } }',
    }
    found = sections(reference(files))
    assert found["_.chunk"] == code("chunk(): 1") + "\n\nAlso exported as `kiln/chunk`"
    assert found["_.local"] == code("local(): 2") + "\n\nComes with `kiln/utc`."
    assert "described under [`_`]" in found["Static"]
