"""How each generator's site is built, from its starter or from the docs in a package."""

import json
import re
import shutil
import sys
from collections.abc import Callable
from pathlib import Path

from bench.sites.registries import Workshop
from bench.sites.site import BuiltSite, Layout


def _edit(file: Path, pattern: str, replacement: str) -> None:
    file.write_text(re.sub(pattern, replacement, file.read_text(), flags=re.S))


def docusaurus(shop: Workshop) -> Layout:
    """The starter, with the older version and the translation that its tutorial makes."""
    templates = shop.npm_package("create-docusaurus@3.10.2") / "templates"
    shutil.copytree(templates / "shared", shop.source)
    shutil.copytree(templates / "classic", shop.source, dirs_exist_ok=True)
    _edit(shop.source / "docusaurus.config.js", r"locales: \['en'\]", "locales: ['en', 'fr']")
    dropdowns = "items: [{type: 'docsVersionDropdown'}, {type: 'localeDropdown'},"
    _edit(shop.source / "docusaurus.config.js", r"items: \[(?=\s*\{\s*type: 'docSidebar')", dropdowns)
    shutil.copytree(shop.source, shop.work, dirs_exist_ok=True)
    shop.npm_install()
    for version in ("1.0", "2.0"):
        shop.run("docusaurus", "docs:version", version)
    for made in ("versioned_docs", "versioned_sidebars", "versions.json"):
        shutil.move(shop.work / made, shop.source / made)
    shop.build_with_node("docusaurus", "build", output="build")
    return Layout(
        [".theme-doc-markdown", "main article:has(h1) > :not(footer)", "[class^=generatedIndexPage]", "main"],
        docs="docs",
        navigation="nav, .theme-doc-version-badge",
        repeats=r"^(fr|docs/(1\.0|next))/|^blog/(index\.html|tags|authors|archive)",
    )


def starlight(shop: Workshop) -> Layout:
    """Its starter is in no registry, so these are the docs of the npm command."""
    shutil.copytree(shop.npm_package("npm@11.21.3") / "docs/content", shop.source / "src/content/docs")
    shutil.copy(shop.source / "src/content/docs/commands/npm.md", shop.source / "src/content/docs/index.md")
    (shop.source / "src/content/docs/commands/npm.md").unlink()
    (shop.source / "astro.config.mjs").write_text(
        "import starlight from '@astrojs/starlight';\n"
        "export default {integrations: [starlight({title: 'npm', pagefind: false})]};\n"
    )
    (shop.source / "src/content.config.ts").write_text(
        "import {defineCollection} from 'astro:content';\n"
        "import {docsLoader} from '@astrojs/starlight/loaders';\n"
        "import {docsSchema} from '@astrojs/starlight/schema';\n"
        "export const collections = {docs: defineCollection({loader: docsLoader(), schema: docsSchema()})};\n"
    )
    shop.npm_install("@astrojs/starlight@0.43.3", "astro@7.5.3")
    shop.build_with_node("astro", "build", output="dist")
    return Layout(["main h1#_top, main .sl-markdown-content"], docs="src/content/docs")


def vitepress(shop: Workshop) -> Layout:
    """The starter's examples, and the guides of Fastify."""
    shop.npm_install("vitepress@1.6.4")
    shutil.copytree(shop.npm_package("fastify@5.6.1") / "docs/Guides", shop.source / "guides")
    for name in ("markdown-examples.md", "api-examples.md", "index.md"):
        shutil.copy(shop.work / "node_modules/vitepress/template" / name, shop.source)
    _edit(shop.source / "index.md", r"<%= (\w+) %>", r"The starter's \1")
    _edit(shop.source / "index.md", r"<% \} else \{ %>.*|<% if [^>]*>", "")
    pages = sorted(file.relative_to(shop.source).with_suffix("") for file in shop.source.rglob("*.md"))
    sidebar = [{"text": page.name, "link": f"/{page.as_posix()}"} for page in pages]
    config = {"title": "Guides", "ignoreDeadLinks": True, "themeConfig": {"sidebar": sidebar}}
    (shop.source / ".vitepress").mkdir()
    (shop.source / ".vitepress/config.mjs").write_text(f"export default {json.dumps(config)}\n")
    shop.build_with_node("vitepress", "build", output=".vitepress/dist")
    return Layout(["main .vp-doc", ".VPHome"], navigation="span.lang")  # which a fence holds as its language


def fumadocs(shop: Workshop) -> Layout:
    """The starter for a static site and npm's guides, without the font and pictures that it downloads."""
    templates = shop.npm_package("create-fumadocs-app@16.2.2") / "template"
    shutil.copytree(templates / "+next+fuma-docs-mdx+static", shop.source)
    versions = {"core": "16.19.0", "mdx": "15.6.0", "ui": "npm:@fumadocs/base-ui@16.19.0"}
    for name, version in versions.items():
        _edit(shop.source / "package.json", rf'(?<="fumadocs-{name}": ")[^"]*', version)
    _edit(
        shop.source / "app/layout.tsx",
        r"import \{ Inter \}[^\n]*|const inter = .*?;|className=\{inter\.\w+\}",
        "",
    )
    shutil.rmtree(shop.source / "app/og")
    guides = shop.npm_package("npm@11.21.3") / "docs/content/using-npm"
    shutil.copytree(guides, shop.source / "content/docs/using-npm")
    shutil.copytree(shop.source, shop.work, dirs_exist_ok=True)
    shop.npm_install()
    shop.build_with_node("next", "build", output="out")
    return Layout(["article > :is(h1, p, .prose)"], docs="content/docs", start="docs")


def mkdocs_material(shop: Workshop) -> Layout:
    """The docs of PyMdown Extensions, which show every one of them."""
    shutil.move(shop.sdist("pymdown-extensions", "10.16.1"), shop.source)
    shop.pip_install(
        "mkdocs-material==9.6.22", "pymdown-extensions==10.16.1", "mkdocs-pymdownx-material-extras"
    )
    config = shop.source / "mkdocs.yml"
    _edit(config, r"  - tools\.collapse_code:.*?\n\n", "\n")  # which the sdist lacks
    _edit(config, "check_paths: true", "check_paths: false")
    _edit(config, r"\nplugins:.*", "\nplugins:\n  - search\n  - mkdocs_pymdownx_material_extras\n")
    shop.run(
        "python", "-m", "mkdocs", "build", "-qd", shop.built, cwd=shop.source, PYTHONDONTWRITEBYTECODE="1"
    )
    return Layout([".md-content__inner"], docs="docs/src/markdown")


def sphinx(shop: Workshop) -> Layout:
    """The docs of Flask, with source listings, and without links into other sites."""
    shutil.move(shop.sdist("flask", "3.1.3"), shop.source)
    shop.pip_install(
        "flask==3.1.3",
        "sphinx<9",
        "docutils<0.22",
        "pallets-sphinx-themes",
        "sphinx-tabs",
        "sphinxcontrib-log-cabinet",
    )
    _edit(shop.source / "docs/conf.py", r"sphinx\.ext\.intersphinx", "sphinx.ext.viewcode")
    shop.run("sphinx-build", "-Q", "-d", "doctrees", shop.source / "docs", shop.built)
    return Layout(
        ["div.body"],
        docs="docs",
        navigation=".viewcode-link",
        repeats=r"^(_modules/|(genindex|py-modindex|search)\.html)",
    )


def hugo(shop: Workshop) -> Layout:
    """Hugo's own docs and theme, with Debian's Hugo of the same release. It may fetch nothing."""
    shutil.move(shop.debian_source("hugo") / "docs", shop.source)
    program = shop.debian_package("hugo") / "usr/bin/hugo"
    libraries = next(shop.debian_package("libsass1").glob("usr/lib/*-linux-*"))
    shutil.copytree(shop.source, shop.work / "site")
    for shortcode in ("tweet", "instagram", "vimeo", "gist"):
        (shop.work / f"site/layouts/shortcodes/{shortcode}.html").write_text("{{ $unused := .Params }}")
    _edit(shop.work / "site/config/_default/security.toml", r"urls = [^\n]*", "urls = 'none'")
    _edit(shop.work / "site/config/production/config.toml", "enableGitInfo = true", "")
    shop.run(program, "-s", "site", "-b", "/", "-d", shop.built, LD_LIBRARY_PATH=str(libraries))
    return Layout(
        [".documentation-copy", "main"],
        docs="content/en",
        navigation="nav, .lntd:first-child",
        repeats=r"^(categories|tags)/|^news/index\.html|/page/\d+/",
    )


def mdbook(shop: Workshop) -> Layout:
    """The Cargo Book."""
    shutil.move(shop.debian_source("cargo") / "src/doc", shop.source)
    _edit(shop.source / "book.toml", r"\nauthor = [^\n]*", "")  # no longer a setting
    shop.run("mdbook", "build", "--dest-dir", shop.built, shop.source)
    return Layout(["main"], docs="src", repeats=r"^(print|toc)\.html")


def docsify(shop: Workshop) -> Layout:
    """The site of pino as its package holds it, with docsify beside it and no counting of visitors."""
    package = shop.npm_package("pino@9.5.0")
    for name in ("docs", "docsify"):
        shutil.copytree(package / name, shop.source / name)
    for name in ("README.md", "index.html"):
        shutil.copy(package / name, shop.source)
    _edit(
        shop.source / "index.html",
        r"""<(script src|link rel="stylesheet" href)="//[^\n]*|\bga: '[^']*'""",
        "",
    )
    _edit(shop.source / "index.html", "</html>", '<script src="docsify.min.js"></script></html>')
    shutil.copytree(shop.source, shop.built)
    shutil.copy(shop.npm_package("docsify@5.1.0") / "dist/docsify.min.js", shop.built)
    return Layout([".markdown-section"], routes="**/*.md", repeats="^docsify/")


def typedoc(shop: Workshop) -> Layout:
    """The API of ky."""
    shutil.move(shop.npm_package("ky@1.14.0"), shop.source)
    shop.npm_install("typedoc@0.28.20", "typescript@5.9")
    shutil.copytree(shop.source, shop.work / "ky")
    options = {"compilerOptions": {"module": "nodenext", "strict": True}, "include": ["distribution"]}
    (shop.work / "ky/tsconfig.json").write_text(json.dumps(options))
    shop.run(
        "typedoc", "--skipErrorChecking", "--out", shop.built, "distribution/index.d.ts", cwd=shop.work / "ky"
    )
    return Layout(
        [".col-content"],
        code="pre, .tsd-signature",
        filters=".tsd-filter-input input:not(:checked)",
        navigation=".tsd-breadcrumb",
        repeats=r"^hierarchy\.html",
    )


def rustdoc(shop: Workshop) -> Layout:
    """The crate log, by the rustdoc on the PATH."""
    shutil.move(next(shop.debian_package("librust-log-dev").glob("usr/share/cargo/registry/*")), shop.source)
    options = ("--crate-name", "log", "--cfg", 'feature="std"', "--cap-lints", "allow")
    shop.run("rustdoc", *options, "-o", shop.built, shop.source / "src/lib.rs")
    (shop.built / "index.html").write_text('<meta http-equiv="refresh" content="0; url=log/index.html">')
    return Layout(
        ["#main-content"],
        navigation="a.src, .rustdoc-breadcrumbs, rustdoc-toolbar",
        repeats=r"^(src/|(index|help|settings)\.html)|/all\.html",
    )


def javadoc(shop: Workshop) -> Layout:
    """Commons CLI, by the javadoc on the PATH."""
    shutil.move(shop.debian_source("libcommons-cli-java"), shop.source)
    options = ("-quiet", "-Xdoclint:none", "-linksource", "-use", "-subpackages", "org")
    shop.run("javadoc", *options, "-d", shop.built, "-sourcepath", shop.source / "src/main/java")
    return Layout(
        ["main"],
        code="pre, .member-signature, .type-signature",
        repeats=r"src-html/|class-use/|(-tree|-use|-index|index-all|help-doc|^index)\.html",
    )


def doxygen(shop: Workshop) -> Layout:
    """TinyXML-2, with its own settings."""
    shutil.move(shop.debian_source("tinyxml2"), shop.source)
    settings = (
        shop.source / "dox"
    ).read_text() + f"\nOUTPUT_DIRECTORY={shop.folder}\nHTML_OUTPUT=built\nQUIET=YES\n"
    (shop.work / "Doxyfile").write_text(settings + "HAVE_DOT=NO\nWARNINGS=NO\n")
    shop.run("doxygen", shop.work / "Doxyfile", cwd=shop.source)
    return Layout(
        [".headertitle, div.contents"],
        code="pre, div.fragment",
        repeats=r"^search/|(_source|-members)\.html|^(functions\w*|classes|hierarchy|doxygen_crawl)\.html",
    )


def _as_debian_built_it(package: str, folder: str, layout: Layout) -> Callable[[Workshop], Layout]:
    def recipe(shop: Workshop) -> Layout:
        shutil.move(shop.debian_package(package) / "usr/share/doc" / folder, shop.built)
        return layout

    return recipe


# Chosen only after the code was written.
LATE = {
    "attrs-read-the-docs": _as_debian_built_it(
        "python-attr-doc",
        "python-attr-doc/html",
        Layout(["div.document"], repeats=r"^(_modules/|(genindex|py-modindex|search)\.html)"),
    ),
    "mkdocs-default": _as_debian_built_it(
        "mkdocs-doc", "mkdocs/html", Layout(["[role=main]"], repeats=r"^search\.html")
    ),
    "nodejs-api": _as_debian_built_it(
        "nodejs-doc/bookworm", "nodejs/api", Layout(["#apicontent"], repeats=r"^all\.html")
    ),
    "glfw-doxygen": _as_debian_built_it(
        "libglfw3-doc",
        "libglfw3-dev/html",
        Layout(
            [".headertitle, div.contents"],
            code="pre, div.fragment",
            repeats=r"^search/|(_source|-members)\.html|^(functions\w*|globals\w*|classes)\.html",
        ),
    ),
}
_FIRST = (mkdocs_material, sphinx, mdbook, docsify, vitepress, docusaurus, starlight, hugo, fumadocs)
RECIPES: dict[str, Callable[[Workshop], Layout]] = {
    recipe.__name__.replace("_", "-"): recipe for recipe in (*_FIRST, typedoc, rustdoc, javadoc, doxygen)
}


def built_site(sites: Path, name: str) -> BuiltSite:
    """The site in SITES/NAME, built first if it is not there."""
    folder = sites / name
    if not (folder / "DONE").exists():
        shutil.rmtree(folder, ignore_errors=True)
        shop = Workshop(folder)
        BuiltSite(folder, (RECIPES | LATE)[name](shop)).save()
        shutil.rmtree(shop.work)
    return BuiltSite.open(folder)


if __name__ == "__main__":  # python -m bench.sites.recipes SITES NAME...
    for each in sys.argv[2:] or RECIPES:
        built_site(Path(sys.argv[1]).absolute(), each)
