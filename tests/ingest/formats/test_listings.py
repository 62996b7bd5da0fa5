import pytest

from docshelf.ingest.formats import convert


@pytest.mark.parametrize(
    ("source", "code"),
    [
        (">>> fire()  # doctest: +SKIP\na\n<BLANKLINE>\nb", ">>> fire()\na\n\nb"),
        ("::\n\n  fire()  # doctest: +SKIP", "fire()  # doctest: +SKIP"),
        (".. parsed-literal::\n\n   kiln **fire** *.py :ref:`cone <c>`", "kiln fire *.py cone"),
        ('.. productionlist:: kiln\n   pot: `clay` ":"\n      : | "x"', 'pot ::=  clay ":"\n         | "x"'),
    ],
)
def test_code_is_as_sphinx_shows_it(source, code):
    assert convert(source.encode(), "a.rst").text.partition("\n")[2] == f"{code}\n```\n"
