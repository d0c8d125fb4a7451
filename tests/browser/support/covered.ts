import type { Page } from '@playwright/test';

/** The bars that stay at the top of the window end above this, and the page is meant to pass under them. */
const BARS_PX = 120;

/** Scrolls through the page, and names each control or line of text that another element lies over. */
export function findCovered(page: Page): Promise<string[]> {
  return page.evaluate(async (bars) => {
    const describe = (element: Element) => element.outerHTML.slice(0, 120);
    const isClipped = (element: Element, x: number, y: number) => {
      for (let outer: Element | null = element; outer && outer !== document.body; outer = outer.parentElement) {
        if (getComputedStyle(outer).overflow === 'visible') continue;
        const box = outer.getBoundingClientRect();
        if (x <= box.left || x >= box.right || y <= box.top || y >= box.bottom) return true;
      }
      return false;
    };
    // A link may stretch over its own card, and has no paint there.
    const isStretched = (over: Element, under: Element) =>
      over.matches('a') &&
      getComputedStyle(over, '::after').position === 'absolute' &&
      (over as HTMLElement).offsetParent?.contains(under);
    const parts: [Element, Element | Range][] = [];
    for (const control of document.querySelectorAll('a, button, input, select, textarea, summary'))
      parts.push([control, control]);
    const texts = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
    for (let text = texts.nextNode(); text; text = texts.nextNode()) {
      if (!text.textContent?.trim() || !text.parentElement) continue;
      const range = new Range();
      range.selectNodeContents(text);
      parts.push([text.parentElement, range]);
    }
    const shown = parts.filter(([element]) => element.checkVisibility() && !element.closest('.offscreen, .skip'));
    const covered = new Set<string>();
    for (
      let top = 0;
      top === 0 || top < document.documentElement.scrollHeight - innerHeight / 2;
      top += innerHeight / 2
    ) {
      scrollTo(0, top);
      await new Promise(requestAnimationFrame);
      for (const [element, part] of shown) {
        for (const box of part.getClientRects()) {
          const [x, y] = [box.left + box.width / 2, box.top + box.height / 2];
          if (box.width < 2 || y < (scrollY > 0 ? bars : 0) || y >= innerHeight) continue;
          const over = document.elementFromPoint(x, y);
          if (!over || element.contains(over) || over.contains(element)) continue;
          if (!isClipped(element, x, y) && !isStretched(over, element))
            covered.add(`${describe(element)} under ${describe(over)}`);
        }
      }
    }
    return [...covered];
  }, BARS_PX);
}
