"""What a page's scripts and styles would show: streamed parts, folded answers, tabs, and icons' names."""

from selectolax.lexbor import LexborHTMLParser, LexborNode

from docshelf.ingest.formats.html.page import attribute

_TABS = "[role=tab], label:is(.tabbed-labels > *, .vp-code-group > .tabs > *), button[data-toggle-tab]"
_PANELS = "[role=tabpanel], .tabbed-content > .tabbed-block, .vp-code-group > .blocks > *, [data-pane]"
_ICON_NAMES = ".sr-only, .visually-hidden, svg > title, [aria-label], svg[title], i[title], span[title]"
_ICON_DEPTH = 5  # elements between it and its cell


def place_streamed_parts(page: LexborHTMLParser) -> None:
    """React sends a late part hidden, as S:1, for a script to put where the marker B:1 or P:1 is."""
    if not (markers := _markers(page.body)):
        return
    for part in page.css("[hidden][id*='S:'], [hidden] [id*='S:']"):
        prefix, _, number = (part.id or "").rpartition("S:")
        marker = markers.pop(f"{prefix}B:{number}", None) or markers.pop(f"{prefix}P:{number}", None)
        if marker is not None:
            for child in part.iter(include_text=True):
                marker.insert_before(child)  # which copies it
                markers |= _markers(marker.prev) if child.is_element_node else {}
            if "B:" in (marker.id or ""):
                _remove_fallback(marker)
            part.decompose(recursive=False)


def _markers(root: LexborNode | None) -> dict[str, LexborNode]:
    return {node.id or "": node for node in root.css("template[id]")} if root is not None else {}


def _remove_fallback(marker: LexborNode) -> None:
    """What is shown meanwhile ends at <!--/$-->."""
    fallback, depth, node = [], 1, marker.next
    while node is not None and depth:
        comment = (node.comment_content or "") if node.is_comment_node else ""
        depth += comment.startswith("$") - (comment == "/$")
        fallback.append(node)
        node = node.next
    for each in [] if depth else fallback:
        each.decompose(recursive=False)


def shown_after_all(main: LexborNode, suspects: list[LexborNode]) -> set[int]:
    """The hidden elements that a control opens, and titles that only a screen reader is not told twice."""
    hidden = [node for node in suspects if {"hidden", "aria-hidden"} & node.attributes.keys() and node.child]
    if not hidden:
        return set()
    controls = main.css("[aria-expanded]:not([aria-haspopup], [aria-haspopup] *), [role=tab]")
    opened = {name for control in controls for name in attribute(control, "aria-controls").split()}
    return {
        node.mem_id
        for node in hidden
        if node.tag != "nav" and (node.id in opened or attribute(node, "role") == "region" or _is_title(node))
    }


def _is_title(node: LexborNode) -> bool:
    label = attribute(node.parent, "aria-label")
    return bool(label) and "hidden" not in node.attributes and node.text().strip() == label


def name_tabs(main: LexborNode) -> list[LexborNode]:
    """Copy each tab's name to its panel, and give the tabs that are then of no use."""
    if not (tabs := _once(main.css(_TABS))):
        return []
    groups: dict[int, list[LexborNode]] = {}  # a set's tabs come before those of the sets within it
    for panel in _once(main.css(_PANELS)):
        groups.setdefault(panel.parent.mem_id if panel.parent else 0, []).append(panel)
    panels = [panel for group in groups.values() for panel in group]
    if len(tabs) == len(panels):
        pairs = list(zip(tabs, panels, strict=True))
    else:
        by_id = {panel.id: panel for panel in panels}
        pairs = [(tab, by_id.pop(name)) for tab in tabs if (name := attribute(tab, "aria-controls")) in by_id]
    for tab, panel in pairs:
        panel.attrs["data-tab-name"] = tab.text()
    return [tab for tab, _ in pairs]


def name_icon_cells(main: LexborNode) -> None:
    """A cell that shows only a tick or a cross says in words what it tells a screen reader."""
    if main.css_first("td") is None:
        return
    cells = {cell.mem_id: cell for icon in main.css(f"td :is({_ICON_NAMES})") if (cell := _cell_of(icon))}
    for cell in cells.values():
        if (icon := cell.css_first(_ICON_NAMES)) is None or cell.css_first("img, a, button") is not None:
            continue
        names = [node.text().strip() for node in cell.css(".sr-only, .visually-hidden, svg > title")]
        if "".join(cell.text().split()) == "".join("".join(names).split()):
            labels = (*names, attribute(icon, "aria-label"), attribute(icon, "title"))
            cell.insert_child(next(filter(None, labels), ""))


def _cell_of(icon: LexborNode) -> LexborNode | None:
    node = icon.parent
    for _ in range(_ICON_DEPTH):
        if node is None or node.tag == "td":
            return node
        node = node.parent
    return None


def _once(nodes: list[LexborNode]) -> list[LexborNode]:
    return list({node.mem_id: node for node in nodes}.values())
