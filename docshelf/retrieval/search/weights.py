"""What each signal adds to a score. docs/benchmarks.md says how they were chosen and what each is worth."""

COSINE = 0.58
KEYWORD = 0.16  # times the passage's BM25 over the best passage's
KEYWORD_ALONE = 0.6  # the same, where there are no vectors
PAGE = 0.11  # the same for its page
SECTION = 0.55  # the share of the first two that comes from the best passage of its section
LATE = 0.62  # how well it matches each word of the question, rare words counting most
TRAITS = {  # see index/traits.py. Half of their fit, which held only on the sets that it was made on
    "prose": 0.1,
    "names": 0.011,
    "opening": 0.019,
    "size": 0.0205,
    "linked": 0.019,
}
REFERENCE = 0.066  # taken from API reference
ASIDE = 0.3  # taken from changelogs, blogs and contributors' pages, unless the question is after them
PREFERRED = 0.15  # added to the project's dependencies, when the whole shelf is searched
OUTDATED = 1.5  # taken from deprecated and legacy names, which puts them last, unless they are asked for
DEFINITION = 0.9  # it defines the identifier that is the whole question
MENTIONED_DEFINITION = 0.04  # or one within the question
VERBATIM = 0.15  # it holds the question word for word
OPERATOR = 5.0  # times the share of the question that is operators which it holds
LENGTH = 0.06  # times the logarithm of its length, taken when a budget is filled
SAME_PAGE = 0.012  # taken for each better hit from its page,
MOST_REPEATS = 3  # up to this many

PART = 0.5  # the share of one part of a question, against the whole, in that part's ranking
PART_BEHIND = 0.03  # how far a part's best passage stays behind the whole's
DOUBT = 2  # a wording is trusted by the share of its words that the docs have, to this power
TOGETHER = 3  # how many wordings a search for all of them as one text counts for
BEST_WORDING = 0.3  # the share of a passage's best score under any wording, against its mean

LACKING_NAMES = 2.0  # weakness, times the share of the question that is names missing from the best hits
WEAKNESS_ALLOWED = 0.55
CLOSENESS = 3.0  # taken from weakness, times how much nearer in meaning the nearest passage is
USUAL_CLOSENESS = 0.33  # than this
SMALLNESS = 0.35
LEAST_CLOSENESS = 0.28  # a match below this in meaning is weak, whatever its keywords
WEAK_TOKENS = 1000  # the most that a weak match gives,
WEAK_SHARE = 0.2  # and the most of the docs

WIDEST_GAP = 0.7  # how far below the best a passage may be, to be in a context
GAP_WITH_WORDINGS = 0.45  # the same with other wordings, which make the ranking surer
PATIENCE = 1.25  # the gap narrows as the context grows, to nothing at this many budgets

SHORTLIST = 24  # passages that are matched word by word
ON_THE_SPOT = 40  # passages that a question embeds, in a library that is not embedded yet
MOST_REPAIRS = 4  # misspelt words; a text with more unknown ones is a paste or another language
