"""Hugo's shortcodes, Liquid's and Markdoc's tags, MDX's values, and front matter, as a reader sees them."""

import pytest

from docshelf.ingest.formats import convert
from tests.support.file_trees import Tree

PAGE = "---\ntitle: Kiln\ncone: '6'\n---\n"
FILES = {
    "mkdocs.yml": "markdown_extensions:\n  - toc\n  - pymdownx.snippets:\n      base_path: [shared]\n",
    "shared/lid.txt": "Shut it.",
    "_data/cones.yml": "- {name: low, note: '!'}\n- name: high\n",
    "_includes/list.md": "{% for c in include.of %}\n- {{ c.name }}\n{% endfor %}",
    "hugo.toml": '[params]\nrelease = "1.4"\n',
    "_config.yml": "repository: https://x.example/kiln\n",
    "_includes/warn.html": "<p>Mind the <b>{{ include.what }}</b>.{{ unknown }}</p>",
    "layouts/shortcodes/beta.html": "<p>This is in beta.</p>",
    "layouts/shortcodes/shell.html": '{{ highlight .Inner "sh" }}',
    "content/parts/lid.md": "---\ntitle: Lid\n---\nClose it at cone {{< param cone >}}.\n",
    "content/fire.py": "fire()\n",
    "partials/foot.mdoc": "Made by {% $who %}.\n",
}


def stored(text, path="content/a.md"):
    return convert(text.encode(), path, files=Tree(FILES)).text.strip("\n")


@pytest.mark.parametrize(
    ("source", "shown"),
    [
        (
            '{{< highlight go "linenos=table" >}}\n# a\n{{ .X }}\n{{< / highlight >}}',
            "```go\n# a\n{{ .X }}\n```",
        ),
        ("{% highlight ruby linenos %}\n# a\n{% endhighlight %}\nNext", "```ruby\n# a\n```\n\nNext"),
        ("{%- highlight c -%}\n#if A\n{%- endhighlight -%}", "```c\n#if A\n```"),
        (
            "1. Run:\n   {{< highlight sh >}}\n   ls\n   {{< /highlight >}}\n2. Go",
            "1. Run:\n\n   ```sh\n   ls\n   ```\n\n2. Go",
        ),
        ("Run {{< highlight sh >}}ls{{< /highlight >}} now", "Run `ls` now"),
        ("{{< shell >}}\n# a\n{{< /shell >}}", "```\n# a\n```"),
        ('{{< tab header="A" lang="toml" >}}\n# a\n{{< /tab >}}', "**A**\n\n```toml\n# a\n```"),
        ('{{% tab "A" %}}```sh\nls\n```\n{{% /tab %}}\n{{< toc >}}\nEnd', "**A**\n\n```sh\nls\n```\n\nEnd"),
        ('{{% alert title="Hot" color="warning" %}}\nMind.\n{{% /alert %}}', "**Warning: Hot**\n\nMind."),
        (
            "{{< note >}}Cone {{< param cone >}} of {{% param release %}}.{{< /note >}}",
            "**Note** Cone 6 of 1.4.",
        ),
        ('See [it]({{< relref "lid.md#top" >}}).', "See [it](lid.md#top)."),
        ('A {{< term text="cone" id="c" >}} {{< new-in 1.4 >}}', "A cone (new in 1.4)"),
        ("{{< beta >}}", "This is in beta."),
        ('{{% include "/parts/lid" %}}', "Close it at cone 6."),
        ('{{< readfile file="fire.py" >}}', "```python\nfire()\n```"),
        ('{{< readfile file="gone.py" >}}', "(Not included: `gone.py`)"),
        ("```\n{{</* note */>}} {{< note >}}\n```", "```\n{{< note >}} {{< note >}}\n```"),
        ('{% include warn.html what="lid" %}', "Mind the **lid**."),
        (
            "[a]({{ site.repository }}) [b]({{ '/b/' | relative_url }})",
            "[a](https://x.example/kiln) [b](/b/)",
        ),
        ("[a]({% link _docs/a.md %}) in {{ page.title }}", "[a](/_docs/a.md) in Kiln"),
        ("{% raw %}\n```\n{% if a %}\n```\n{% endraw %}", "```\n{% if a %}\n```"),
        ("`{% raw %}{{ page.title }}{% endraw %}`", "`{{ page.title }}`"),
        ("{% if a %}One{% else %} two{% endif %}{% comment %}no{% endcomment %}.", "One two."),
        (
            "<table>\n  {% for c in site.data.cones %}\n    <tr><td>{{ c.name | upcase }}{{ c.note }}"
            "</td></tr>\n  {% endfor %}\n</table>",
            "<table>\n  <tr><td>low!</td></tr>\n<tr><td>high</td></tr>\n</table>",
        ),
        ("{% include list.md of=site.data.cones %}", "- low\n- high"),
        ("`fire {{ site.data.cones.1.name }}`", "`fire high`"),
        ("## Lid\n{: #top }\n\nHot.\n{: .note}", "## Lid {#top}\n\nHot."),
    ],
)
def test_shortcodes_and_liquid(source, shown):
    assert stored(PAGE + source) == shown


@pytest.mark.parametrize(
    "text",
    [
        "Put it between {% if user %} and {% endif %}, or use {% url 'home' %} and {{ name }}.",
        "```jinja\n{% raw %}{% include x.html %}{% endraw %} {{ site.repository }}\n```",
        "Write `{{< note >}}` or ${{ secrets.KEY }}.",
        "Send <Key>a</Key> with it.",
    ],
)
def test_a_page_about_templates_keeps_them(text):
    assert stored(text) == text


@pytest.mark.parametrize("path", ["a.mdoc", "a.md"])
@pytest.mark.parametrize(
    ("source", "shown"),
    [
        ('{% callout\n  type="tip" title="Dry" %}\nWait.\n{% /callout %}', "**Tip: Dry**\n\nWait."),
        (
            '{% tabs %}\n  {% tab label="A" %}\n    Run:\n\n'
            "    ```\n    {% x /%}\n    ```\n  {% /tab %}\n{% /tabs %}",
            "**A**\n\nRun:\n\n```\n{% x /%}\n```",
        ),
        ("# {% $markdoc.frontmatter.title %} {% #top .big %}", "# Kiln {#top}"),
        ('{% table %}\n* A {% width="5%" %}\n* B\n---\n* 1\n* 2\n{% /table %}', "|A|B|\n|-|-|\n|1|2|"),
        ('{% partial file="foot.mdoc" variables={who: "Ann"} /%}', "Made by Ann."),
        ('{% linkcard title="Next" href="/b" description="Glazes." /%}', "[**Next**](/b) Glazes."),
    ],
)
def test_markdoc(source, shown, path):
    assert stored(PAGE + source, path) == shown


@pytest.mark.parametrize(
    ("source", "shown"),
    [
        ('<ParamField query="n" type="int" default={17} required />', "**n (int, required, default: 17)**"),
        (
            "import code from './fire.py?raw';\n\n<Code code={code} title='A' />",
            "**A**\n\n```python\nfire()\n```",
        ),
        ("import X from '!!raw-loader!@site/gone.py';\n\n<Pre>{X}</Pre>", "(Not included: `/gone.py`)"),
        ('export const a = `x {\n\n# y`;\n\n<Code code={a} lang="sh" />', "```sh\nx {\n\n# y\n```"),
        ("<Code code={`a > \\`b\\` }`} />", "```\na > `b` }\n```"),
        ("export const v = '1.4';\n\n{frontMatter.title} {v} {'<b>'} {other}", "Kiln 1.4 \\<b> {other}"),
        ("<Tabs items={['a', 'b']}>\n<Tab>1</Tab>\n<Tab>2</Tab>\n</Tabs>", "**a**\n\n1\n\n**b**\n\n2"),
        (
            "<TypeTable type={{n: {about: 'How long it stays'}}} />",
            "```js\n{n: {about: 'How long it stays'}}\n```",
        ),
        ("```py file=./fire.py\n```", "```python\nfire()\n```"),
        ("<include>./fire.py</include>", "```python\nfire()\n```"),
        ("```mdx-code-block\n<Tabs>\n```\n\nIn.\n\n```mdx-code-block\n</Tabs>\n```", "In."),
        ("## Lid {/*top*/}", "## Lid {#top}"),
    ],
)
def test_mdx(source, shown):
    assert stored(PAGE + source, "content/a.mdx") == shown


@pytest.mark.parametrize(
    ("source", "shown"),
    [
        (
            "```js\n// highlight-next-line\na() // [!code focus]\nb() // [!code --]\n```",
            "```js\na()\nb() // [!code --]\n```",
        ),
        ('```\n;--8<-- "fire.py"\n```', '```\n--8<-- "fire.py"\n```'),
        ("Call `#!py3 fire()` :material-fire: in `#!/bin/sh`.", "Call `fire()` in `#!/bin/sh`."),
        (
            "import A from 'a';\nimport 'a.css';\nimport B from '@theme/B';\n\n:::tip Dry\nWait.",
            "**Tip: Dry**\n\nWait.",
        ),
        ("Lid\n:   A cover.\n\n    Not code.", "Lid\n-   A cover.\n\n    Not code."),
        ("Run:\n\n    :::sh\n    ls", "Run:\n\n    ls"),
        ('--8<-- "lid.txt"', "Shut it."),
    ],
)
def test_what_only_instructs_the_site_builder_goes(source, shown):
    assert stored(PAGE + source) == shown


def test_components_in_a_markdown_file():
    assert stored(PAGE + "<Intro>\nHot <Step n={1}>clay</Step>.\n</Intro>\n\n<Toc />") == "Hot clay."
    assert stored('<Listing caption="A pot">\n\nClay.\n\n</Listing>\n') == "**A pot**\n\nClay."


@pytest.mark.parametrize(
    ("path", "source", "shown"),
    [
        ("a.md", "---\ndescription: Fires clay.\n---\n# Kiln\nHot.", "# Kiln\n\nFires clay.\n\nHot."),
        ("a.mdx", "+++\ndescription = '# 1'\n+++\nHot.", "\\# 1\n\nHot."),
        ("a.md", "---\ndescription: Fires clay.\n---\nFires\nclay.", "Fires\nclay."),
        ("a.md", "---\nhero:\n  tagline: Hot\nfeatures:\n- details: Fast\n  icon: x\n---\n", "Hot\n\nFast"),
        ("a.mdx", "---\napi: POST /pots\n---\nHot.", "```\nPOST /pots\n```\n\nHot."),
        ("a.rst", ".. meta::\n   :description: Fires clay.\n\nKiln\n====\n", "# Kiln\n\nFires clay."),
        ("a.md", "One\n\n---\ntitle: Two\ndescription: Dry.\n---\nWet.", "One\n\n# Two\n\nDry.\n\nWet."),
    ],
)
def test_a_description_is_part_of_the_text(path, source, shown):
    assert stored(source, path) == shown


@pytest.mark.parametrize("text", ["A\n\n```\n\n---\ntitle: B\n---\n```", "A\n\n---\nnote: a heading\n---\nB"])
def test_what_only_looks_like_later_front_matter_stays(text):
    assert stored(text) == text
