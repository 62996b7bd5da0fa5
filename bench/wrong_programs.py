"""Programs that fail, each with the sections that explain why. The sections are model-labelled."""

from typing import NamedTuple


class WrongProgram(NamedTuple):
    package: str
    file: str  # its suffix tells what runs it
    code: str
    explained_in: str  # a pattern for the refs


PYTHON = ("sqlalchemy==2.1.10", "flask==3.1.3", "click==8.5.1", "httpx==0.29.0", "pydantic==2.14.4")
NPM = ("fastify@5.12.10", "jsonwebtoken@9.0.3", "zod@4.6.7", "commander@15.1.0", "hono@4.13.28")

_MODELS = """\
from sqlalchemy import ForeignKey, create_engine, text, update
from sqlalchemy.orm import DeclarativeBase, Mapped, Session, mapped_column, relationship
class Base(DeclarativeBase): pass
class Customer(Base):
    __tablename__ = "customer"
    id: Mapped[int] = mapped_column(primary_key=True)
    email: Mapped[str]
engine = create_engine("sqlite://")
Base.metadata.create_all(engine)
"""

FIRST = (
    WrongProgram(
        "sqlalchemy",
        "billing/send_reminders.py",
        _MODELS + "with Session(engine) as session:\n"
        "    session.add(customer := Customer(email='a'))\n    session.commit()\nprint(customer.email)",
        "#parent-instance-x-is-not-bound",
    ),
    WrongProgram(
        "sqlalchemy",
        "reports/monthly_query.py",
        _MODELS + "engine.connect().execute(text('select :month'))",
        "#a-value-is-required-for-bind",
    ),
    WrongProgram(
        "sqlalchemy",
        "imports/test_upload.py",
        _MODELS + "def test_upload():\n    session = Session(engine)\n    session.add(Customer())\n"
        "    try: session.flush()\n    except Exception: pass\n    session.commit()",
        "#this-session-s-transaction-has-been-rolled-back",
    ),
    WrongProgram(
        "flask",
        "jobs/cache_config.py",
        "from flask import current_app\ndef load_theme(): return current_app.config['THEME']\nload_theme()",
        r"appcontext.rst#manually-push",
    ),
    WrongProgram(
        "flask",
        "auth/login_views.py",
        "from flask import Flask, session\napp = Flask(__name__)\n"
        "@app.get('/')\ndef login(): session['user'] = 1\napp.test_client().get('/')",
        r"(?i)#(flask\.Flask\.|.*App\.)?secret_key$|quickstart.rst#sessions|api.rst#sessions",
    ),
    WrongProgram("flask", "templates/filters.py", "from flask import Markup", r"changes.rst#version-2-3-0$"),
    WrongProgram(
        "httpx",
        "sync/download_cookies.py",
        "import httpx\nhttpx.Client(proxies={}, trust_env=False)",
        "CHANGELOG.md#0280",
    ),
    WrongProgram(
        "pydantic",
        "settings/network.py",
        "import socket, pydantic\nclass Link(pydantic.BaseModel):\n    peer: socket.socket",
        r"ConfigDict\.arbitrary_types_allowed",
    ),
    WrongProgram(
        "click",
        "tools/deploy_options.py",
        "import click\ndef region(): return click.get_current_context().params\nregion()",
        r"#click\.get_current_context|#global-context-access",
    ),
    WrongProgram(
        "fastify",
        "plugins/logging-hooks.cjs",
        "const app = require('fastify')()\napp.decorateRequest('user', { name: '' })",
        r"Decorators.md#decoraterequest|Errors.md#fastify-error-codes|#removed-support-from-reference-types",
    ),
    WrongProgram(
        "fastify",
        "routes/validation-schema.mjs",
        "import fastify from 'fastify'\nfastify().addHook('onRequest', async (request, reply, done) => {})",
        r"Hooks.md#(hooks|requestreply-hooks)$|Errors.md#fastify-error-codes",
    ),
    WrongProgram(
        "jsonwebtoken",
        "middleware/decode-header.cjs",
        "const jwt = require('jsonwebtoken')\njwt.verify(jwt.sign({}, 'k', { expiresIn: -1 }), 'k')",
        r"(?i)#tokenexpirederror$",
    ),
    WrongProgram(
        "zod",
        "forms/parse-email.mjs",
        "import { z } from 'zod'\nz.string().refine(async () => true).parse('a')",
        r"README.md#parsing-data|\.parseAsync$",
    ),
    WrongProgram(
        "zod", "config/string-map.ts", "import { z } from 'zod'\nz.record(z.string())", r"zod.md#z\.record$"
    ),
    WrongProgram(
        "hono",
        "routes/cookie-stream.ts",
        "import { Hono } from 'hono'\nnew Hono().get('/', (c) => c.jsonT({}))",
        r"#Context\.json$",
    ),
)
CHOSEN_AFTERWARDS = ()
