"""Programs that fail, each with the sections that explain why. The sections are model-labelled."""

from typing import NamedTuple


class WrongProgram(NamedTuple):
    package: str
    file: str  # its suffix tells what runs it
    code: str
    explained_in: str  # a pattern for the refs


PYTHON = (
    "sqlalchemy==2.1.10",
    "flask==3.1.3",
    "click==8.5.1",
    "httpx==0.29.0",
    "pydantic==2.14.4",
    "jinja2==3.1.6",
    "marshmallow==4.4.0",
    "attrs==26.2.0",
    "pytest==9.2.0",
)
NPM = (
    "fastify@5.12.10",
    "jsonwebtoken@9.0.3",
    "zod@4.6.7",
    "commander@15.1.0",
    "hono@4.13.28",
    "pino@10.4.0",
    "undici@6.29.2",
    "yaml@2.9.1",
)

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
CHOSEN_AFTERWARDS = (
    WrongProgram(
        "jinja2",
        "emails/welcome_filters.py",
        "import jinja2\njinja2.Template('{{ user.name }}').render()",
        r"#jinja2\.Undefined(Error)?$|#undefined-types|templates.rst#variables",
    ),
    WrongProgram(
        "jinja2",
        "pages/sandbox_cache.py",
        "import jinja2\njinja2.Environment(loader=jinja2.DictLoader({})).get_template('cart.html')",
        r"#jinja2\.(TemplateNotFound|Environment\.get_template)$",
    ),
    WrongProgram(
        "marshmallow",
        "orders/nested_dump.py",
        "from marshmallow import Schema\nclass Order(Schema): pass\nOrder().load({'coupon': 1})",
        "#handling-unknown-fields",
    ),
    WrongProgram(
        "marshmallow",
        "orders/validators.py",
        "from marshmallow import fields\nfields.Int(missing=1)",
        r"#load-default-and-dump-default|changelog.rst#400-",
    ),
    WrongProgram(
        "attrs",
        "geometry/test_converters.py",
        "import attrs\n@attrs.frozen\nclass Point:\n    x: int\ndef test_move(): Point(1).x = 2",
        r"#immutability|FrozenInstanceError$",
    ),
    WrongProgram(
        "attrs",
        "geometry/slots.py",
        "import attrs\n@attrs.define\nclass Point:\n    x: int = 0\n    y: int",
        "#keyword-only-attributes",
    ),
    WrongProgram(
        "pytest",
        "checks/markers.py",
        "import pytest\n@pytest.fixture\ndef cart(): return []\ncart()",
        "#calling-fixtures-directly",
    ),
    WrongProgram(
        "sqlalchemy",
        "reports/bulk_prices.py",
        _MODELS + "Session(engine).execute(update(Customer), [{'email': 'a'}])",
        "#per-row-orm-bulk-update-by-primary-key",
    ),
    WrongProgram(
        "flask",
        "shop/static_files.py",
        "from flask import Flask\napp = Flask(__name__)\n"
        "@app.get('/')\ndef cart(): pass\napp.test_client().get('/')",
        r"#about-responses|Flask\.make_response$",
    ),
    WrongProgram(
        "pino",
        "logs/redact-child.cjs",
        "require('pino')({ formatters: { level: (l) => ({ l }) },\n"
        "  transport: { targets: [{ target: 'pino/file' }] } })",
        "#formatterslevel-with-multiple-targets|api.md#level$",
    ),
    WrongProgram(
        "undici",
        "clients/proxy-retry.mjs",
        "import { Client } from 'undici'\nconst client = new Client('http://127.0.0.1')\n"
        "await client.destroy()\nawait client.request({ path: '/', method: 'GET' })",
        r"Errors.md#errors$|ClientDestroyedError$",
    ),
    WrongProgram(
        "yaml",
        "config/anchors-schema.mjs",
        "import { parse } from 'yaml'\nparse('port: 1\\nport: 2')",
        r"ParseOptions\.uniqueKeys$",
    ),
    WrongProgram(
        "yaml",
        "config/stringify.cjs",
        "require('yaml').parse('a: 1\\n---\\nb: 2')",
        "#parseAllDocuments$|#documents$",
    ),
    WrongProgram(
        "commander",
        "tools/help.ts",
        "import { Command } from 'commander'\nnew Command().addImplicitHelpCommand()",
        r"#Command\.(addHelpCommand|helpCommand)$",
    ),
    WrongProgram(
        "pino",
        "logs/child-level.ts",
        "import { pino } from 'pino'\npino({ prettyPrint: true })",
        r"pretty.md|#LoggerOptions\.transport$|api.md#transport",
    ),
)
