const CONTROLS = 'a[href], button:enabled, select, input, summary';

/** When a control takes itself off the page, as Next does on the last page, its nearest neighbour gets the focus. */
export function keepFocus(root: HTMLElement): void {
  // A range stays where its content stood.
  const place = new Range();
  let focused: Element | undefined;
  root.addEventListener('focusin', ({ target }) => {
    focused = target as Element;
    place.selectNode(focused);
  });
  new MutationObserver(() => {
    if (!focused || focused.isConnected) return;
    focused = undefined;
    if (document.activeElement === document.body) nearestControl(place)?.focus({ preventScroll: true });
  }).observe(root, { childList: true, subtree: true });
}

function nearestControl(place: Range): HTMLElement | undefined {
  for (let part = place.startContainer as HTMLElement | null; part; part = part.parentElement) {
    const controls = [...part.querySelectorAll<HTMLElement>(CONTROLS)].filter((each) => each.offsetParent);
    if (controls.length > 0) return controls.findLast((each) => place.comparePoint(each, 0) < 0) ?? controls[0];
    if (part.tagName === 'MAIN') return part;
  }
  return undefined;
}
