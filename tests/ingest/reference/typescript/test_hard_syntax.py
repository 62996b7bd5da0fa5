"""Syntax that is new, broken or hostile costs one declaration at most."""

import random
import time

import pytest

from tests.support.typescript import code, reference, sections

GOOD = {
    "a": "export declare function a<T>(x: T, y?: { z: [1, 2] }): Promise<T>;",
    "B": "export interface B<T> extends Array<T> {\n  one(x: 1): void;\n  two: (y: string) => 2;\n}",
    "c": 'export declare const c: Map<string, "c">;',
    "D": "export declare class D {\n  constructor(x: 1);\n  three(): void;\n}",
    "E": "export type E<T> = T extends string ? { e: 1 } : never;",
    "f": "export declare namespace f {\n  function four(): void;\n}",
}


@pytest.mark.parametrize(
    "signature",
    [
        "interface A<in out T, out U = 1>",
        "type A<T> = { [K in keyof T]? : T[K] }",
        "type A = <const T extends unique symbol>(x: T) => asserts x is `a${string}`",
        "type A<T> = T ||> some future @@ syntax",
        "function A(x: ~~1): void",
        "const A: 1 %% ?",
    ],
)
def test_a_declaration_is_shown_as_written_whatever_the_grammar_makes_of_it(signature):
    ending = " {}" if signature.startswith("interface") else ";"
    found = sections(reference(f"{GOOD['a']}\n/** Odd. */\nexport declare {signature}{ending}\n{GOOD['c']}"))
    assert list(found) == ["kiln", "a", "A", "c"]
    assert found["A"] == f"{code(signature)}\n\nOdd."


def test_members_that_the_grammar_misreads():
    text = """
export namespace n {
  interface A {
    abstract: boolean
    (a: 1): T
    /** Second. */
    <P>(b: P): T
    odd(a: ^^): void
    last(): void
  }
}"""
    found = sections(reference(text))
    assert found["n.A"].startswith(code("interface A", "(a: 1): T", "<P>(b: P): T"))
    assert "`abstract: boolean`" in found["n.A"] and found["n.A.odd"] == code("odd(a: ^^): void")
    assert "n.A.last" in found


@pytest.mark.parametrize("seed", range(4))
def test_damage_to_one_declaration_leaves_the_others(seed):
    choose = random.Random(seed)
    clean = sections(reference("\n".join(GOOD.values())))
    for _ in range(25):
        name = choose.choice(list(GOOD))
        at, text = choose.randrange(len(GOOD[name])), GOOD[name]
        junk = "".join(choose.choices("{}()[]<>;=|&?:'\"@#\\ x", k=choose.randrange(3)))
        damaged = text[:at] + junk + text[at + choose.randrange(4) :]
        found = sections(reference("\n".join((GOOD | {name: damaged}).values())))
        others = {key: text for key, text in clean.items() if key.partition(".")[0] != name}
        assert {key: found.get(key) for key in others} == others, damaged


SIZE = 20_000
HOSTILE = {
    "nested types": f"export type A = {'{ a: ' * SIZE}1{' }' * SIZE};",
    "nested documented types": f"export type A = {'{ /** a */ a: ' * 2000}1{' }' * 2000};",
    "nested namespaces": f"{'export namespace a { ' * 3000}{'}' * 3000}",
    "unclosed brackets": "export type A = " + "([{<" * SIZE,
    "unclosed strings": "export type A = " + "\\'" * SIZE + "`",
    "unclosed links": "/** " + "{@link [a" * SIZE + " */ export const a: 1;",
    "unclosed types": "/** @param " + "{{a}" * SIZE + "\n@param " + "[ " * SIZE + " */ export const a: 1;",
    "comments": "/** a */" * SIZE + "export const a: 1;",
    "spaces": "export const a: ^^" + " " * 10 * SIZE + "\n" * 10 * SIZE + ";",
    "many broken": "export const a: ^^;\n" * 5000,
    "alias chain": "".join(f"export type A{n}<T> = A{n + 1}<T> & T;\n" for n in range(2000)),
    "base chain": "export class K extends A0 {}\nexport {};\n"
    + "".join(f"class A{n} extends A{n + 1} {{}}\n" for n in range(3000)),
    "circles": """export * from "./index"; export * as a from "./index"; export { b } from "./index";
        export const c: typeof d, d: typeof c, e: typeof e.f;
        export interface G extends G { g: G["g"]; (): G }
        export import h = i.j; import i = h; export type K = K & K;""",
}


@pytest.mark.parametrize("name", HOSTILE)
def test_hostile_input_is_quick(name):
    start = time.process_time()
    result = reference(f"export const first: 1;\n{HOSTILE[name]}")
    assert time.process_time() - start < 4
    assert code("const first: 1") in sections(result).values()


def test_thousands_of_exports_in_as_many_files():
    files = {f"icons/i{n}.d.ts": f"export declare const Icon{n}: Icon;" for n in range(1500)}
    files["index.d.ts"] = "".join(f'export * from "./icons/i{n}.js";\n' for n in range(1500))
    files["some.d.ts"] = "".join(f'export {{ Icon{n} }} from "./index.js";\n' for n in range(1500))
    start = time.process_time()
    assert len(sections(reference(files, exports={".": "./index.js", "./some": "./some.js"}))) == 1501
    assert time.process_time() - start < 6


def test_types_past_the_limit_are_reported(monkeypatch):
    monkeypatch.setenv("DOCSHELF_MAX_TYPES_MB", "1")
    files = {
        "index.d.ts": 'export * from "./big";\nexport const a: 1;',
        "big.d.ts": "export const b: 1;" + " " * 2**20,
    }
    result = reference(files)
    assert list(sections(result)) == ["kiln", "a"]
    assert "lacks kiln/big.d.ts" in result.notes and "DOCSHELF_MAX_TYPES_MB" in result.notes


def test_an_import_cannot_leave_the_package(project):
    (project / "secret.d.ts").write_text("export const secret: 1;")
    text = f'export * from "../../secret";\nexport * from "{project}/secret";\nexport const a: 1;'
    assert list(sections(reference(text))) == ["kiln", "a"]
