// What a reader can see in a page's main content, once every tab and fold has been opened.
async ({ main, code, navigation, filters }) => {
  const found = main.map((selector) => [...document.querySelectorAll(selector)]).find((all) => all.length) ?? [];
  const roots = found.filter((root) => !found.some((other) => other !== root && other.contains(root)));
  const all = (selector) =>
    roots.flatMap((root) => [...(root.matches(selector) ? [root] : []), ...root.querySelectorAll(selector)]);
  const settle = () => new Promise((done) => setTimeout(done, 30));
  const hide = (element) => element.style.setProperty("display", "none", "important");

  if (filters) document.querySelectorAll(filters).forEach((box) => box.click());
  for (const fold of all("button[aria-expanded=false]:not([aria-haspopup]), details:not([open]) > summary")) {
    fold.click();
    if (fold.tagName === "BUTTON") await settle();
  }
  for (const details of all("details")) {
    details.removeAttribute("name");
    details.open = true;
  }

  // Only one tab shows at a time, so all that ever showed is made to stay.
  const shown = new Map();
  const look = () => {
    for (const element of all("*")) {
      if (!shown.has(element) && element.checkVisibility()) {
        shown.set(element, [getComputedStyle(element).display, element.parentElement]);
      }
    }
  };
  const tabs = all("[role=tab], input[type=radio], [data-toggle-tab]");
  if (tabs.length) look();
  for (const tab of tabs) {
    tab.dispatchEvent(new MouseEvent("mousedown", { bubbles: true }));
    tab.click();
    if (tab.matches("[role=tab]")) await settle();
    look();
  }
  for (const [element, [display, parent]] of shown) {
    if (!element.isConnected) parent.append(element);
    element.style.setProperty("display", display, "important");
  }

  // Controls, line numbers, and words for screen readers are not the page's text.
  const controls = "button:not([role=tab], [aria-expanded], [data-toggle-tab]), [aria-haspopup], select, .headerlink";
  const unread = all("*").filter((element) => {
    if (element.matches(controls) || (navigation && element.matches(navigation))) return true;
    const style = getComputedStyle(element);
    const isClipped = style.position === "absolute" && style.overflow !== "visible" && element.offsetWidth <= 1;
    const isNumbering = style.userSelect === "none" && /^\s*\d[\d\s]*$/.test(element.textContent);
    return isClipped || isNumbering;
  });
  unread.forEach(hide);

  const everything = document.head.appendChild(document.createElement("style"));
  everything.textContent = "* { user-select: text !important; text-transform: none !important }";
  everything.textContent += "* { content-visibility: visible !important }"; // or what is off the screen has no text
  for (const tab of all("[role=tab]")) tab.after(" ");
  // A copy leaves out an empty line that only a style holds open.
  for (const line of all("pre .line")) if (!line.textContent && line.offsetWidth) line.append(" ");
  const copied = (element) => {
    getSelection().selectAllChildren(element);
    return getSelection().toString();
  };
  const blocks = all(code).filter((block) => block.checkVisibility() && !block.querySelector(code));
  return { text: roots.map((root) => root.innerText).join("\n"), code: blocks.map(copied) };
};
