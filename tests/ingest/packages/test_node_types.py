"""Types that are in other packages. `server` is the public registry, and `other` a private one."""

import sys
from pathlib import Path

import pytest

from docshelf.errors import SourceError
from tests.support.projects import needs
from tests.support.sites import Response
from tests.support.sources import read
from tests.support.typescript import code, install, modules, sections

UNTYPED = {"README.md": "# Kiln", "index.js": ""}
RE_EXPORT = {"README.md": "# Kiln", "index.d.ts": 'export * from "core";\nexport const own: 1;'}
npm = needs("npm")


def typed(name):
    return {"index.d.ts": f"export declare const {name}: 1;"}


def test_a_re_export_is_read_where_pnpm_puts_it(server):
    store = "node_modules/.pnpm/{}/node_modules"
    install("kiln", RE_EXPORT, into=store.format("kiln@2"), dependencies={"core": "^1"})
    install("core", typed("right"), into=store.format("core@1"))
    install("core", typed("wrong"))
    Path("node_modules/kiln").symlink_to(Path(store.format("kiln@2"), "kiln").absolute())
    Path(store.format("kiln@2"), "core").symlink_to(Path(store.format("core@1"), "core").absolute())
    assert list(sections(read("installed:kiln"))) == ["kiln", "own", "right"]
    assert not server.requests


def test_an_installed_package_takes_installed_types_and_asks_for_none(server):
    install("@acme/kiln", UNTYPED)
    first = read("installed:@acme/kiln")
    assert "install @types/acme__kiln" in first.notes
    install("@types/acme__kiln", RE_EXPORT, dependencies={"@types/core": "*"})
    second = read("installed:@acme/kiln", after=first)
    assert "lacks the types in @types/core. It is not installed." in second.notes
    install("@types/core", typed("fire"))
    assert list(sections(read("installed:@acme/kiln", after=second), "@acme/kiln")) == [
        "@acme/kiln",
        "own",
        "fire",
    ]
    assert not server.requests


def test_another_packages_catalogue_and_a_peer_are_not_copied():
    text = """import * as css from "css"; import { Props } from "react"; import { Client } from "core";
        export interface Style extends css.Properties {}
        export interface Button extends Props {}
        export class Kiln extends Client {}
        export * as Css from "css";"""
    install(
        "kiln", {"index.d.ts": text}, dependencies={"css": "*", "core": "*"}, peerDependencies={"react": "*"}
    )
    fields = "".join(f"/** Docs. */ p{n}: 1;" for n in range(300))
    install(
        "css",
        {
            "index.d.ts": f"export interface Properties {{ {fields} }}"
            + "".join(f"type T{n} = 1;" for n in range(50))
        },
    )
    install("react", {"index.d.ts": "export interface Props { click(): void }"})
    install("core", {"index.d.ts": "export class Client { send(): void }"})
    assert list(sections(read("installed:kiln"))) == ["kiln", "Style", "Button", "Kiln", "Kiln.send", "Css"]


@npm
def test_a_dependency_is_fetched_at_the_version_that_is_asked_for(server):
    server.publish_npm("kiln", "2.1.0", RE_EXPORT, dependencies={"core": ">=1.1 <2", "unused": "*"})
    for version in ("1.2.0", "1.10.0", "1.11.0-beta", "2.0.0"):
        server.publish_npm("core", version, {"index.d.ts": f'export const version: "{version}";'})
    first = read("npm:kiln", follow=False)
    assert sections(first)["version"] == code('const version: "1.10.0"')
    assert "/unused" not in server.paths()
    server.requests.clear()
    assert "api/kiln.md" in read("npm:kiln", after=first, follow=False).kept
    assert set(server.paths()) == {"/kiln"}


@npm
@pytest.mark.parametrize(
    ("version", "expected"), [("2.1.9", "2.1.4"), ("2.0.0", "2.1.4"), ("5.0.0", "3.0.0")]
)
def test_types_are_taken_at_the_matching_version(server, version, expected):
    server.publish_npm("kiln", version, UNTYPED)
    for each in ("1.9.0", "2.1.0", "2.1.4", "2.2.0", "3.0.0"):
        server.publish_npm("@types/kiln", each, typed("fire"))
    result = read("npm:kiln", follow=False)
    assert f"The API reference is that of @types/kiln {expected}." in result.notes
    assert list(result.pages) == ["README.md", "api/kiln.md"]


@npm
def test_an_outage_is_made_good_and_takes_nothing_away(server, shelf, monkeypatch):
    def with_core(answer):
        server.routes["/core"] = answer
        monkeypatch.setenv("npm_config_cache", str(Path(f"cache{len(server.requests)}").absolute()))

    server.publish_npm("kiln", "2.1.0", RE_EXPORT, dependencies={"core": "1.0.0"})
    server.publish_npm("core", "1.0.0", typed("fire"))
    working = server.routes["/core"]
    with_core(Response("", 503))
    assert "lacks the types in core" in " ".join(shelf.add("npm:kiln", embed=False, follow=False).notes)
    with_core(working)
    assert shelf.refresh("kiln").changed == ("api/kiln.md",)
    server.publish_npm("kiln", "2.2.0", RE_EXPORT, dependencies={"core": "1.0.0"})
    with_core(Response("", 503))
    with pytest.raises(SourceError, match="would lose a part"):
        shelf.refresh("kiln")
    assert "const fire" in shelf.read("fire", "kiln")


@npm
def test_only_so_many_packages_are_fetched(server, monkeypatch):
    monkeypatch.setenv("DOCSHELF_MAX_TYPE_PACKAGES", "1")
    server.publish_npm("kiln", "2.1.0", RE_EXPORT, dependencies={"core": "1.0.0"})
    server.publish_npm(
        "core", "1.0.0", {"index.d.ts": 'export * from "more";'}, dependencies={"more": "1.0.0"}
    )
    assert "DOCSHELF_MAX_TYPE_PACKAGES" in read("npm:kiln", follow=False).notes
    assert "/more" not in server.paths()


@npm
def test_a_private_packages_name_is_not_told_to_the_public_registry(server, other, lay_out):
    lay_out({".npmrc": "@acme:registry=PRIVATE", "package.json": "{}"})
    other.publish_npm("@acme/kiln", "1.0.0", UNTYPED)
    assert "no other registry was asked" in read("npm:@acme/kiln", follow=False).notes
    assert not server.requests


@npm
def test_each_dependency_is_asked_for_where_the_project_would(server, other, lay_out):
    lay_out(
        {".npmrc": "@acme:registry=PRIVATE", "package.json": '{"dependencies": {"ours": "file:../ours"}}'}
    )
    wanted = {"@acme/core": "1.0.0", "open": "1.0.0", "ours": "1.0.0", "linked": f"{server.url}/x.tgz"}
    text = "".join(f'export * from "{name}";\n' for name in [*wanted, "undeclared"])
    other.publish_npm("@acme/kiln", "1.0.0", {"index.d.ts": text}, dependencies=wanted)
    other.publish_npm("@acme/core", "1.0.0", typed("secret"))
    server.publish_npm("open", "1.0.0", typed("shared"))
    result = read("npm:@acme/kiln", follow=False)
    assert list(sections(result, "@acme/kiln")) == ["@acme/kiln", "secret", "shared"]
    assert {path.split("/")[1] for path in server.paths()} == {"open"}
    assert "unpkg" not in result.stamps["api/@acme/kiln.md"]


def test_without_the_parser_the_docs_are_stored_and_the_lack_is_said(monkeypatch):
    install("kiln", typed("fire"))
    with monkeypatch.context() as without:
        without.setitem(sys.modules, "tree_sitter", None)
        first = read("installed:kiln")
    assert list(first.pages) == ["README.md"] and "needs tree-sitter" in first.notes
    assert modules(read("installed:kiln", after=first)) == ["kiln"]
