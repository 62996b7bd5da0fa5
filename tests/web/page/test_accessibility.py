"""The page can be used with a keyboard alone, in any window, in light and in dark."""

import json

import pytest
from playwright.sync_api import expect

from tests.conftest import ROOT, write
from tests.support.models.server import Turn
from tests.web.page.controls import (
    BACKOFF,
    ask,
    button,
    expect_answers,
    expect_picks,
    press,
    row,
    tab,
    tick,
    type_in,
    visit,
)

AXE = ROOT / "scripts" / "page_tools" / "node_modules" / "axe-core" / "axe.min.js"
TABS = ["Search", "Context", "Comparison", "Answer", "Libraries"]
SHORTCUT_KEYS = "acflstu /? 12"
SAMPLER = """# Sampler

A note[^1], a [link](https://docs.example/) and `code`.

> [!WARNING]
> It is hot.

- [x] Load
- [ ] Fire

```python
@wraps(fire)  # a comment, on a line that is long enough to make the block scroll sideways in a narrow pane
def fire(kiln: Kiln, degrees=900): return f"{kiln} is hot"
```

| Cone | Degrees |
|---|---|
| 6 | 1,222 |

[^1]: In Celsius.
"""
# Rows of the tree and tabs are reached by arrows, from the one of them that Tab stops at.
CONTROLS = """() => [...(document.querySelector("dialog[open]") ?? document).querySelectorAll(
        "a[href], button, input, select, textarea, summary, [role=treeitem], [role=tab]")]
    .filter((each) => each.checkVisibility({visibilityProperty: true}) && !each.disabled)
    .map((each) => each.closest("[role=tree], [role=tablist]") ?? each)"""
MISSED = """() => controls().filter((each, _, all) => !reached.has(all.indexOf(each)))
    .map((each) => each.outerHTML.slice(0, 100))"""
SPILLS = """() => [...document.querySelectorAll("body *")]
    .filter((each) => each.checkVisibility({visibilityProperty: true}))
    .filter((each) => !each.closest("pre, table, input, textarea, select, .twisty, #meter"))
    .filter((each) => each.getBoundingClientRect().right > innerWidth + 1
        || (each.clientWidth && each.scrollWidth > each.clientWidth + 9))
    .map((each) => each.outerHTML.slice(0, 120))"""


@pytest.fixture
def busy(page, server, stocked, model_server, tmp_path):
    """A page with something in every pane."""
    stocked.add(write(tmp_path / "kiln-with-a-rather-long-name", {"sampler.md": SAMPLER}), embed=False)
    stocked.picks.save("waits", [BACKOFF])
    model_server.default = lambda body, usual=model_server.default: (
        json.dumps({"refs": [BACKOFF]}) if "<contents>" in json.dumps(body) else usual(body)
    )
    visit(page, server, "kiln-with-a-rather-long-name/sampler.md")
    tick(page, "Sampler")
    row(page, "tidewater").click()
    button(page, "Add library").click()
    type_in(page, "#add-source", f"{tmp_path / 'missing'}\n")
    type_in(page, "#budget", "250")
    ask(page, "jitter")
    expect_answers(page, "jitter")
    model_server.script(Turn("No credit", status=400))
    type_in(page, "#follow-up", "and then?\n")
    expect(page.locator(".turn .error")).to_be_visible()
    tab(page, "Comparison").click()
    button(page, "Suggest picks").click()
    button(page, "Answer from each").click()
    expect(page.locator("#answers .side")).to_have_count(4)
    return page


def each_state(page):
    """Opens each tab, and then each dialog."""
    for name, content in zip(TABS, [".hit", ".hit", ".hit", ".turn", "li.card"], strict=True):
        tab(page, name).click()
        page.get_by_role("tabpanel").locator(content).first.wait_for()
        yield name
    openers = [
        "Remove tidewater",
        "Options tidewater",
        "Save picks",
        "Load picks",
        "Keyboard shortcuts",
        "Saved chats",
    ]
    for name in openers:
        if name == "Saved chats":
            tab(page, "Answer").click()
        button(page, name).click()
        page.locator("dialog[open]:not(:has(ul:empty))").wait_for()
        yield name
        press(page, "Escape")


def test_tab_reaches_every_control(busy):
    page = busy
    page.evaluate(f"""() => {{
        window.controls = {CONTROLS};
        addEventListener("focusin", ({{target}}) =>
            window.reached?.add(controls().indexOf(target.closest("[role=tree], [role=tablist]") ?? target)));
    }}""")
    for state in each_state(page):
        count = page.evaluate("window.reached = new Set(), controls().length")
        assert count > 0
        for _ in range(2 * count + 5):
            press(page, "Tab")
            if not (missed := page.evaluate(MISSED)):
                break
        assert missed == [], state


def test_every_field_takes_real_keys_and_lets_tab_leave(busy):
    page, typed = busy, set()
    page.locator("#key-form").evaluate("form => { form.hidden = form.parentElement.hidden = false }")
    for _ in each_state(page):
        scope = "dialog[open]" if page.locator("dialog[open]").count() else "body"
        for field in page.locator(f"{scope} :is(input:not(.pick), textarea, select):visible").all():
            if (id := field.get_attribute("id")) in typed:
                continue
            typed.add(id)
            kind, before = field.evaluate("field => [field.type, field.value]")
            if kind == "checkbox":
                was_checked = field.is_checked()
                field.press("Space")
                assert field.is_checked() != was_checked
            elif kind == "select-one":
                field.press("End")
                expect(field).not_to_have_value(before)
            else:
                text = "321" if kind == "number" else SHORTCUT_KEYS
                type_in(page, f"#{id}", text)
                expect(field).to_have_value(text)
                type_in(page, f"#{id}", before)
            expect(field).to_be_focused()
            press(page, "Tab")
            expect(field).not_to_be_focused()
    fields = page.locator("input:not(.pick), textarea, select")
    assert typed == set(fields.evaluate_all("fields => fields.map(({id}) => id)"))


def test_a_whole_task_by_keyboard_alone(page, server, stocked):
    visit(page, server)
    expect(row(page, "guide")).to_be_visible()
    press(page, "Tab")
    for key, arrives in [("t", "tidewater"), ("ArrowDown", "README.md"), ("ArrowRight", "README.md")]:
        press(page, key)
        expect(row(page, arrives)).to_be_focused()
    expect(row(page, "Install")).to_be_visible()
    press(page, "ArrowRight", "ArrowDown", "Space", "Enter")
    expect(page.locator("#page h1")).to_have_text("Tidewater")
    page.keyboard.type("/jitter")
    expect(page.locator("#search-view mark")).to_have_text("jitter")
    press(page, "ArrowDown", "Space")
    expect_picks(page, "Install", "Backoff")
    page.keyboard.type("sboth\n")
    expect(page.locator("#toasts")).to_contain_text("Saved as @both")
    press(page, "c")
    expect(page.locator("#toasts")).to_contain_text("Copied")
    press(page, "Control+Enter")
    expect(page.locator("#turns")).to_contain_text("Quotations from the docs")
    press(page, "l")
    for name in TABS:
        press(page, "ArrowRight")
        expect(tab(page, name)).to_be_focused()
        expect(page.get_by_role("tabpanel", name=name)).to_be_visible()
    page.keyboard.type("fsched")
    expect(page.locator(".row.page")).to_have_count(1)


@pytest.mark.skipif(not AXE.exists(), reason="axe-core is not installed. Run scripts/check_page once.")
def test_axe_finds_nothing_serious_in_light_or_dark(busy):
    page, found = busy, []
    page.evaluate(AXE.read_text("utf-8"))
    button(page, "Clear").click()
    button(page.locator("#tray"), "Undo").click()
    for state in each_state(page):
        # Only colours differ between the two.
        for scheme, options in [
            ("light", {}),
            ("dark", {"runOnly": ["color-contrast", "link-in-text-block"]}),
        ]:
            page.emulate_media(color_scheme=scheme)
            result = page.evaluate("options => axe.run(options)", options | {"resultTypes": ["violations"]})
            assert any(rule["id"] == "color-contrast" for rule in result["passes"])
            found += [
                (state, scheme, rule["id"], node["html"][:100], node["failureSummary"])
                for rule in result["violations"]
                for node in rule["nodes"]
                if rule["impact"] in ("serious", "critical")
            ]
    assert found == [], "\n".join(map(str, found))


def test_nothing_spills_or_is_cut_at_any_width(busy):
    page = busy
    for width in (1600, 1210, 920, 420):
        page.set_viewport_size({"width": width, "height": 800})
        for name in TABS:
            tab(page, name).click()
            assert page.evaluate(SPILLS) == [], (width, name)
    for pane in ("Contents", "Page"):
        button(page, pane).click()
        assert page.evaluate(SPILLS) == [], pane
    expect(page.locator("#page .markdown-alert")).to_have_css("border-left-width", "3px")
    expect(page.locator("#page .task-list-item").first).to_have_css("list-style-type", "none")

    page.emulate_media(color_scheme="dark")
    expect(page.locator("body")).to_have_css("background-color", "rgb(21, 24, 29)")
    button(page, "Switch between light and dark").click()
    expect(page.locator("body")).to_have_css("background-color", "rgb(255, 255, 255)")
