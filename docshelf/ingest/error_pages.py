"""What a server sends in place of a page, as far as its words show it."""

import re
from urllib.parse import quote, unquote, urlsplit

SIGN_IN = "a sign-in page"
# For each kind: what its heading or title is, whole, and what it may say anywhere.
_KINDS = {
    'a "not found" page': (
        r"(error |http )?4(04|10)( error)?|(page |file |document )?(not found|missing|gone)",
        r"404\W+(\w+ )?not found|(page|url|document|resource) (was )?not found|no such page"
        r"|(page|url|key) [^\n]{0,60}(does ?n.t exist|(could|can) ?n?.t be found|no longer (exists|avail))"
        r"|(could|can) ?n?.t find (th\w+|what|any) (page|you)|nothing (to see )?here"
        r"|nicht gefunden|introuvable|non trouvée|n[aã]?o encontrad|non trovata|niet gevonden"
        r"|nie znaleziono|не найдена|見つかりません|页面不存在|未找到|找不到|찾을 수 없",
    ),
    SIGN_IN: (
        r"(please )?(sign|log)[ -]?(in|on)( to .{1,40}| with .{1,30}| required)?|single sign.on|sso"
        r"|(error |http )?40[13]|forbidden|unauthori[sz]ed|anmeld(en|ung)|connexion|se connecter"
        r"|iniciar sesión|accedi|entrar|inloggen|вход|войти|ログイン|登录|登入|로그인",
        r"(please|must|need to|have to) (be )?(sign|log)(ged|ed)?[ -]?in|(sign|log)[ -]?in (is )?required"
        r"|(sign|log)[ -]?in (to (continue|view|see|read|access|your)|with your)|forgot (your )?password"
        r"|session (has )?expired|access (is )?denied|authentication (is )?required"
        r"|40[13]\W+(unauthori|forbidden)|not have (permission|access) to (view|access|this)",
    ),
    "a maintenance or error page": (
        r"(site |scheduled )?maintenance( mode| in progress)?|(server |application )?error|oops|coming soon"
        r"|(error |http )?(429|5[0-2]\d)( error)?|offline|unavailable|it works|index of /.*|wartung\w*"
        r"|(en )?mantenimiento|manutenzione|manutenção|メンテナンス中?|(系统)?维护中?",
        r"(down for|under|undergoing|performing|scheduled|planned) (\w+ )?maintenance|under construction"
        r"|be back (soon|shortly|in)|be right back|(temporarily|currently|service) (un|not )available"
        r"|internal server error|bad gateway|gateway time.?out|no healthy upstream|something went wrong"
        r"|(try again|check back) (later|soon)|an? (unexpected )?error (has )?occurred|too many requests"
        r"|rate limit (exceeded|reached)|(account|site) (has been |is )?(suspended|disabled)"
        r"|domain (is for sale|has expired)|welcome to nginx"
        r"|fatal error\W+uncaught|sqlstate\W+\w+\W+\d|error establishing a \w+ connection",
    ),
    "a bot check": (
        r"just a moment|one moment( please)?|attention required|security check|captcha|please wait",
        r"checking (your browser|if the site)|are you a (robot|human)|unusual traffic|(been|request) blocked"
        r"|(verify\w*|confirm|prove|sure) (that )?you.{1,4} (a )?(human|not a)|complete the captcha",
    ),
    "a page that needs JavaScript": (
        r"loading|redirecting",
        r"(enable|requires?|turn on|needs?|without) javascript|javascript (is|must be) (req|enabled|disabled)"
        r"|^\W*loading\b[\w ]{0,20}\W*$",
    ),
}
_HEADING = re.compile(r"^#{1,6} +(.{1,300}?)(?: *\{#[^}\n]*\})? *$", re.M)
_TITLE_PARTS = re.compile(r" [-–—|·•/] |[:!|] ")
MOST_CHARACTERS = 1500  # of such a page's own words
_IDENTIFIER = re.compile(r"\b(?=[a-f]*\d)[\da-f]{8,}\b|\b\d\d:\d\d(:\d\d)?", re.I)


def headings(text: str) -> list[str]:
    return _HEADING.findall(text)


def without_headings(text: str) -> str:
    return _HEADING.sub("", text).strip()


def kind_by_heading(*titles: str) -> str:
    """The kind of error page that has such a heading or title, if any."""
    parts = [part.strip(" .!?…*") for title in titles for part in _TITLE_PARTS.split(title[:200])]
    for kind, (whole, anywhere) in _KINDS.items():
        if any(re.fullmatch(whole, part, re.I) or re.search(anywhere, part, re.I) for part in parts):
            return kind
    return ""


def kind_by_text(text: str, said_before: str = "") -> str:
    """The kind of error page that says this, if any. Docs may say the same, but at length, or all along."""
    if len(text) > MOST_CHARACTERS:
        return ""
    for kind, (_, said) in _KINDS.items():
        if any(found[0] not in said_before for found in re.finditer(said, text, re.I | re.M)):
            return kind
    return ""


def without_echoes(text: str, url: str) -> str:
    """The text without what an error page varies in: the address that was asked for, an id, the time."""
    if len(path := urlsplit(url).path.rstrip("/")) > 1:
        text = text.replace("\\", "")
        for spelling in (path, unquote(path), quote(path, safe="")):
            text = text.replace(f"{spelling}/", "").replace(spelling, "")
    return _IDENTIFIER.sub("", text)


def without_numbers(text: str) -> str:
    return " ".join(filter(str.isalpha, re.findall(r"\w+", text)))
