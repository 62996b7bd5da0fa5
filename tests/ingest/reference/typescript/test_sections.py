"""What the section of an export says."""

import pytest

from tests.support.sources import read
from tests.support.typescript import code, install, reference, sections


def test_overloads_each_have_their_signature_and_their_own_words():
    text = """
        /**
         * Heats it.
         * @param cone - How hot.
         */
        export declare function fire(cone: number): void;
        /**
         * Heats it.
         *
         * By name.
         * @deprecated Give a number.
         */
        export declare function fire(
            cone: string,
            hold?: import("./time.js").Minutes | undefined,
        ): void;"""
    assert sections(reference(text))["fire"].split("\n\n") == [
        "```ts\nfunction fire(cone: number): void",
        "// Deprecated: Give a number.\nfunction fire(cone: string, hold?: Minutes): void\n```",
        *("**Overload 1**", "Heats it.", "**Parameters**", "- `cone`: How hot."),
        *("**Overload 2**", "By name."),
    ]


def test_a_class_has_its_public_members_and_those_of_an_unexported_base():
    text = """
        declare class Base<T> { constructor(size: T); /** Opens it. */ open(): void; close(): 1 }
        /** A kiln. */
        export declare class Kiln extends Base<number> {
            #private;
            private secret;
            /** @internal */
            wire(): void;
            protected hook(): void;
            _poke(): void;
            static readonly MAX = 1300;
            close(): 2;
            /** In degrees. */
            get heat(): number;
            set heat(value: number);
        }
        /** @internal */
        export declare function debug(): void;
        export {};"""
    assert sections(reference(text)) == {
        "kiln": "",
        "Kiln": code("class Kiln extends Base<number>", "new Kiln(size: T)")
        + "\n\nA kiln.\n\nAttributes: `static readonly MAX = 1300`",
        "Kiln.close": code("close(): 2"),
        "Kiln.heat": code("get heat(): number", "set heat(value: number)") + "\n\nIn degrees.",
        "Kiln.open": code("open(): void") + "\n\nOpens it.",
    }


def test_a_constant_has_the_members_of_its_type():
    text = """
        type Chain<F, More> = F & More;
        declare function spy(target: object): void;
        export type Api = Chain<(name: string) => void, { /** Try test.each. */ each(rows: 1[]): void }>;
        export declare const it: Api, test: Api;
        export declare const vi: { spy: typeof spy };
        export interface Options { /** Seconds. */ timeout: number }
        export declare const defaults: Options;
        export {};"""
    found = sections(reference(text))
    assert found["test"] == code("const test: Api", "test: (name: string) => void")
    assert {"test.each", "Options.timeout"} <= set(found)
    assert "described under [`test`](kiln.md#test)" in found["it"]
    assert found["vi.spy"] == code("function spy(target: object): void")


def test_a_callable_property_shows_its_arguments_once():
    text = """
        interface Route { (path: string): void; (path: RegExp): void }
        export declare class App { get: Route; post: Route }
        export {};"""
    found = sections(reference(text))
    assert found["App.get"] == code("get: Route", "get(path: string): void", "get(path: RegExp): void")
    assert found["App.post"].endswith("Takes the same arguments as [`App.get`](kiln.md#App.get).")


def test_a_base_in_another_entry_point_gives_its_members_to_the_main_class():
    files = {
        "index.d.ts": 'import { Base } from "./base";\nexport declare class Kiln extends Base {}',
        "base.d.ts": "export declare class Base { fire(): void }",
    }
    result = reference(files, exports={".": "./index.js", "./base": "./base.js"})
    assert "Kiln.fire" in sections(result)
    assert list(sections(result, "kiln/base")) == ["kiln/base", "Base"]


def test_options_that_are_not_exported_are_described():
    text = """
        type Options = { /** Who may ask. */ origin: Origin; maxAge?: number };
        type Origin = string | RegExp;
        type Unused = 1;
        export declare const cors: (options?: Options, more?: { /** Logs it. */ debug: boolean }) => void;
        export declare enum Level { Low = 1, /** The most. */ High }
        export {};"""
    found = sections(reference(text))
    assert list(found) == ["kiln", "cors", "Level", "Level.High", "Options", "Options.origin", "Origin"]
    assert found["cors"].endswith("- `debug`: Logs it.")
    assert (
        found["Options"]
        == code("type Options = { … }") + "\n\nNot exported.\n\nAttributes: `maxAge?: number`"
    )


def test_typescript_source_is_shown_without_its_bodies():
    text = """
        const local = /["'`]/;
        export function fire(a: 1): void;
        export function fire(a: any) { hidden() }
        export const cool = async (hours = 2): Promise<void> => { hidden() };
        export const limits: Map<1, 2> = hidden();
        export default class { open(wide: boolean) { hidden() } }"""
    result = reference({"index.ts": text})
    found = sections(result)
    assert "hidden" not in result.text
    assert found["fire"] == code("function fire(a: 1): void")
    assert found["cool"] == code("const cool = async (hours = 2): Promise<void> =>")
    assert found["kiln.open"] == code("open(wide: boolean)")


@pytest.mark.parametrize(
    ("comment", "expected"),
    [
        ("@deprecated Use {@link cool}.", "**Deprecated**: Use [`cool`](kiln.md#cool)."),
        ("See {@link https://k.example/a | the guide}.", "See [the guide](https://k.example/a)."),
        ("As {@linkcode Nowhere}.", "As `Nowhere`."),
        ("Hot. @default 'x'", "Hot.\n\n**Default**: `'x'`"),
        ("@param {string[]} [o.to=[]] Where.", "**Parameters**\n\n- `o.to` (default `[]`): Where."),
        ("@returns {Promise<{a: 1}>} The heat.", "**Returns**: The heat."),
        ("@throws {RangeError} If cold.", "**Throws**: `RangeError` If cold."),
        ("@summary Hot.\n@description\nHot.\n\nVery.\n@category Fire", "Hot.\n\nVery."),
        (
            "@example\n@Fired()\nclass A {\n  b = 1\n}",
            "**Example**\n\n```ts\n@Fired()\nclass A {\n  b = 1\n}\n```",
        ),
        ("@example <caption>Slowly</caption>\nfire()", "**Example: Slowly**\n\n```ts\nfire()\n```"),
        ("```css\n@media print {}\n```", "```css\n@media print {}\n```"),
        ("## Usage\n```js\nopen(", "**Usage**\n```js\nopen(\n```"),
        ("Title\n---\nText", "**Title**\n\nText"),
        ("<script setup> only", "\\<script setup> only"),
        ("Needs\n@acme/clay, not `@internal`.", "Needs\n@acme/clay, not `@internal`."),
    ],
)
def test_jsdoc(comment, expected):
    lines = comment.replace("\n", "\n * ")
    comment = f"/**\n * {lines}\n */" if "\n" in comment else f"/** {comment} */"
    found = sections(reference(f"{comment}\n// a note\nexport const fire: 1;\nexport const cool: 2;"))
    assert found["fire"] == f"{code('const fire: 1')}\n\n{expected}"
    assert list(found) == ["kiln", "fire", "cool"]


def test_a_deprecated_re_export_is_marked():
    text = "declare const a: 1;\n/** @deprecated Gone soon. */\nexport { a };"
    assert sections(reference(text))["a"].endswith("**Deprecated**: Gone soon.")


def test_huge_declarations_are_shortened():
    union = " | ".join(f'"name{number}"' for number in range(5000))
    fields = "".join(f"field{number}: 1;\n" for number in range(1000))
    bound = " | ".join(["Long"] * 80)
    overloads = "".join(f"export function on<T extends {bound}>(event: {n}): void;\n" for n in range(500))
    found = sections(
        reference(f"export type Name = {union};\nexport interface All {{ {fields} }}\n{overloads}")
    )
    assert max(map(len, found.values())) < 4000
    assert '"name0" | "name1"' in found["Name"] and "more characters */" in found["Name"]
    assert "800 more attributes are left out." in found["All"]
    assert "function on<T>(event: 50): void" in found["on"] and "more overloads" in found["on"]


def test_a_file_as_windows_saves_it_reads_the_same():
    text = "/**\n * Hot: 1300 °C.\n * @example\n * fire()\n */\nexport function fire(\n  a: 1\n): void;\n"
    clean = sections(reference(text))
    for encoding in ("utf-8-sig", "utf-16"):
        assert sections(reference({"index.d.ts": text.replace("\n", "\r\n").encode(encoding)})) == clean


def test_a_section_links_to_its_line_and_is_found_by_name(shelf):
    install(
        "kiln",
        {"index.d.ts": 'export * from "./a";', "a.d.ts": "// é\nexport class Kiln {\n  fire(): void\n}"},
    )
    shelf.add("installed:kiln", embed=False)
    assert shelf.section("Kiln.fire").url.endswith("/node_modules/kiln/a.d.ts#L3")


def test_a_refresh_reads_again_only_after_a_change():
    first = reference("export const a: 1;")
    assert "api/kiln.md" in read("installed:kiln", after=first).kept
    install("kiln", {"index.d.ts": "export const b: 22;"})
    assert "b" in sections(read("installed:kiln", after=first))


def test_an_excluded_file_is_not_read():
    install(
        "kiln", {"index.d.ts": 'export * from "./a";\nexport const b: 1;', "a.d.ts": "export const a: 1;"}
    )
    assert list(sections(read("installed:kiln", exclude=("a.d.ts",)))) == ["kiln", "b"]


def test_a_default_export_has_the_anchor_that_its_module_would_have(shelf):
    install("kiln", {"index.d.ts": "export default function kiln(): void;"})
    shelf.add("installed:kiln", embed=False)
    assert shelf.section("kiln/api/kiln.md#kiln").headings == ("kiln", "kiln")


def test_pasted_words_on_a_type_parameter_are_stored_once():
    comment = "/**\n * @typeParam T - The clay.\n * @param a - The pot.\n */"
    result = reference("".join(f"{comment}\nexport function {name}<T>(a: T): T;\n" for name in "fg"))
    assert (result.text.count("The clay."), result.text.count("The pot.")) == (1, 2)


def test_a_constant_shows_the_arguments_that_an_exported_base_gives_it():
    text = """
        export interface Call { (url: string): void }
        export interface Client extends Call { close(): void }
        export const get: Client;"""
    assert sections(reference(text))["get"] == code("const get: Client", "get(url: string): void")
