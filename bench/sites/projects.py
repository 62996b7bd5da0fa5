"""Well-known projects' docs: their sources, and the site that their own tools make of them."""

import json
import shutil
from collections.abc import Callable

from bench.sites.registries import Workshop
from bench.sites.site import Layout

_SPHINX_LISTINGS = r"^(_modules/|_static/|(genindex[^/]*|py-modindex|search|contents)\.html)"


def _copy_built(shop: Workshop, package: str, folder: str) -> None:
    """Debian's build. Its links to shared scripts lead nowhere here, and no text depends on them."""
    shutil.copytree(shop.debian_package(package) / folder, shop.built, symlinks=True)


def _sphinx(shop: Workshop, docs: str, *options: str) -> None:
    with (shop.source / docs / "conf.py").open("a") as settings:
        settings.write("\nintersphinx_mapping = {}\n")
    shop.run("sphinx-build", "-Q", "-d", "doctrees", *options, shop.source / docs, shop.built)


def django(shop: Workshop) -> Layout:
    shutil.move(shop.debian_source("python-django"), shop.source)
    _copy_built(shop, "python-django-doc", "usr/share/doc/python-django-doc/html")
    return Layout(["#yui-main .yui-g"], docs="docs", repeats=_SPHINX_LISTINGS)


def python(shop: Workshop) -> Layout:
    shutil.move(shop.debian_source("python3.11") / "Doc", shop.source)
    _copy_built(shop, "python3.11-doc", "usr/share/doc/python3.11/html")
    return Layout(["div.body"], repeats=_SPHINX_LISTINGS + r"|^(index|download|whatsnew/changelog)\.html")


def click(shop: Workshop) -> Layout:
    shutil.move(shop.sdist("click", "8.5.1"), shop.source)
    shop.pip_install(
        "click==8.5.1",
        "sphinx<9",
        "myst-parser",
        "pallets-sphinx-themes",
        "sphinx-tabs",
        "sphinxcontrib-log-cabinet",
        "docutils<0.22",
    )
    _sphinx(shop, "docs")
    return Layout(["div.body"], docs="docs", repeats=_SPHINX_LISTINGS)


def git(shop: Workshop) -> Layout:
    shutil.move(shop.debian_source("git") / "Documentation", shop.source)
    _copy_built(shop, "git-doc", "usr/share/doc/git-doc")
    return Layout(
        ["#header, #content"], code="pre", repeats=r"^(index|howto-index|technical/api-index)\.html"
    )


def asciidoctor(shop: Workshop) -> Layout:
    """By Antora, with the barest of themes, as its own is in no registry."""
    shutil.move(shop.debian_source("asciidoctor"), shop.source)
    shop.npm_install("antora@3.1")
    shutil.copytree(shop.source, content := shop.work / "content")
    shop.run("git", "init", "-q", content)
    shop.run(
        "git", "-C", content, "-c", "user.name=a", "-c", "user.email=a@a", "commit", "-qm.", "--allow-empty"
    )
    (shop.work / "ui/layouts").mkdir(parents=True)
    layout = '<meta charset="utf-8"><main><h1>{{{page.title}}}</h1>{{{page.contents}}}</main>'
    (shop.work / "ui/layouts/default.hbs").write_text(layout)
    playbook = {
        "content": {"sources": [{"url": "./content", "start_path": "docs", "branches": "HEAD"}]},
        "ui": {"bundle": {"url": "./ui"}},
        "asciidoc": {"attributes": {"experimental": ""}},
    }
    (shop.work / "playbook.json").write_text(json.dumps(playbook))
    shop.run("antora", "--silent", "--to-dir", shop.built, "playbook.json")
    return Layout(["main"], docs="docs")


def markdown(shop: Workshop) -> Layout:
    """Python-Markdown, by MkDocs."""
    shutil.move(shop.sdist("markdown", "3.4.1"), shop.source)
    _copy_built(shop, "python-markdown-doc", "usr/share/doc/python-markdown-doc/docs")
    return Layout(["div.body"], docs="docs", repeats=r"^(sitemap|search)\.html")


def pytest(shop: Workshop) -> Layout:
    shutil.move(shop.sdist("pytest", "7.2.1"), shop.source)
    _copy_built(shop, "python-pytest-doc", "usr/share/doc/python-pytest-doc/html")
    return Layout(["div.body"], docs="doc/en", repeats=_SPHINX_LISTINGS)


def rest_framework(shop: Workshop) -> Layout:
    """Django REST framework, by MkDocs."""
    shutil.move(shop.debian_source("djangorestframework"), shop.source)
    _copy_built(shop, "python-djangorestframework-doc", "usr/share/doc/python3-djangorestframework/html")
    return Layout(["#main-content"], docs="docs")


def weechat(shop: Workshop) -> Layout:
    """The English manuals, by Asciidoctor."""
    shutil.move(shop.debian_source("weechat") / "doc/en", shop.source)
    _copy_built(shop, "weechat-doc", "usr/share/doc/weechat-doc/html")
    return Layout(["#header > h1, #content"], repeats=r"(?<!\.en)\.html$")


def jinja(shop: Workshop) -> Layout:
    """Its docs show the template tags that other sites run."""
    shutil.move(shop.sdist("jinja2", "3.1.2"), shop.source)
    _copy_built(shop, "python-jinja2-doc", "usr/share/doc/python-jinja2-doc/html")
    return Layout(["div.body"], docs="docs", repeats=_SPHINX_LISTINGS)


PROJECTS: list[Callable[[Workshop], Layout]] = [django, python, click, git, asciidoctor, markdown]
UNSEEN_PROJECTS: list[Callable[[Workshop], Layout]] = [pytest, rest_framework, weechat, jinja]
