"""What each signal adds to a score. docs/benchmarks.md says how they were chosen and what each is worth."""

COSINE = 0.25
KEYWORD = 0.05  # times the passage's BM25 over the best passage's
PAGE = 0.04  # the same for its page
SECTION = 0.75  # the share of the first two that comes from the best passage of its section
LATE = 0.75  # how well it matches each word of the question, rare words counting most
FEEDBACK = 0.11  # its cosine with the best few passages
PROSE = 0.18  # times its share of stop words
ASIDE = 0.13  # taken from changelogs and contributors' pages, unless the question is after them
OUTDATED = 1.0  # taken from deprecated and legacy names, which puts them last, unless they are asked for
DEFINITION = 0.5  # it defines the identifier that is the whole question
MENTIONED_DEFINITION = 0.03  # or one within the question
VERBATIM = 0.15  # it holds the question word for word
LENGTH = 0.05  # times the logarithm of its length, taken when a budget is filled

LACKING_NAMES = 2.0  # weakness, times the share of the question that is names missing from the best hits
WEAKNESS_ALLOWED = 0.55
SMALLNESS = 0.35
LEAST_SCORE = 0.5  # a best passage below this is weak, whatever its keywords
WEAK_TOKENS = 1000  # the most that a weak match gives,
WEAK_SHARE = 0.2  # and the most of the docs

WIDEST_GAP = 0.5  # how far below the best a passage may be, to be in a context
PATIENCE = 1.25  # the gap narrows as the context grows, to nothing at this many budgets

SHORTLIST = 40  # passages that are matched word by word, or embedded on the spot
MOST_REPAIRS = 4  # misspelt words; a text with more unknown ones is a paste or another language
