"""Where a shelf is: a folder, or a PostgreSQL database. No message repeats what may hold a password."""

import os
import re
from pathlib import Path

from docshelf import settings
from docshelf.errors import StoreError

_FORM = "postgresql://USER:PASSWORD@HOST:PORT/DATABASE"
_POSTGRES = re.compile(r"postgres(?:ql)?://")
# Taken for a folder, one of these would put its password in a path.
_LIKE_A_DATABASE = re.compile(
    r"""(?i)[\s"']*(?:[\w+:.-]{2,}://|postgres(?:ql)?:|(?:\S+\s+)*(?:host|dbname|password)\s*=)"""
)
_PASSWORD = re.compile(r"(postgres(?:ql)?://[^\s:/@]*):\S*(?=@)|([?&]password=)[^\s&']*")


class DatabaseAddress:
    def __init__(self, url: str) -> None:
        self.parameters = _parameters(url)  # libpq's, the password among them
        user, host, port, name, service = (
            self.parameters.get(each, "") for each in ("user", "host", "port", "dbname", "service")
        )
        self._place = f"{host}{port and ':'}{port}/{name}{service and '?service='}{service}"
        self._shown = f"postgresql://{user}{user and '@'}{self._place}"

    def __repr__(self) -> str:
        return self._shown

    @property
    def own_folder(self) -> Path:
        """For what stays on this machine, whichever role it logs in with."""
        from hashlib import sha256

        place = f"{self._place} {self.parameters.get('options', '')}"
        return settings.data_folder() / "teams" / sha256(place.encode()).hexdigest()[:16]


Location = Path | DatabaseAddress
GivenLocation = str | os.PathLike[str] | DatabaseAddress


def locate(given: GivenLocation | None) -> Location:
    """None is the user's own shelf."""
    given = given or settings.home()
    if isinstance(given, DatabaseAddress):
        return given
    if _POSTGRES.match(text := os.fspath(given).strip()):
        return DatabaseAddress(text)
    if _LIKE_A_DATABASE.match(text):
        raise StoreError(f"A shelf is a folder or a PostgreSQL database. Write a database as {_FORM}.")
    return Path(given).expanduser().absolute()


def without_passwords(message: str) -> str:
    """For one that repeats an argument, which may be a shelf's URL in the wrong place."""
    return _PASSWORD.sub(r"\1\2", message)


def _parameters(url: str) -> dict[str, str]:
    try:
        from psycopg import Error
        from psycopg.conninfo import conninfo_to_dict
    except ImportError as error:
        raise StoreError(
            "A shelf on PostgreSQL needs psycopg. Install docshelf with its `postgres` extra."
        ) from error
    try:
        parameters = {name: str(value) for name, value in conninfo_to_dict(url).items()}
    except (Error, UnicodeError):
        parameters = None
    # A bare @ or / in a password would make the rest of it the name of the host or of the database.
    login = url.partition("://")[2].rpartition("@")[0]
    is_ambiguous = "@" in login or "/" in login or "\0" in url
    if parameters is None or is_ambiguous or not re.fullmatch(r"[\d,]*", parameters.get("port", "")):
        raise StoreError(
            f"The database's URL cannot be read. Write it as {_FORM}, with any @, / or % in a name or "
            "password as %40, %2F or %25."
        )
    return parameters
