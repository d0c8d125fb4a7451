const READER_INPUTS = ['wheel', 'touchstart', 'pointerdown', 'keydown'];

const positions = new Map<number, number>();
let entry = markEntry();
let stopHolding = (): void => {};

// The browser would restore a position at once, while the page that it belongs to is still loading.
history.scrollRestoration = 'manual';
for (const input of READER_INPUTS) addEventListener(input, () => stopHolding(), { passive: true });

/** Gives the present entry of the history an id, unless it has one from an earlier visit. */
function markEntry(): number {
  if (!history.state) history.replaceState(Math.random(), '');
  return history.state;
}

/** Call when the link changes. If Back or Forward did that, it returns to the reader's place and answers true. */
export function restoreScroll(): boolean {
  stopHolding();
  positions.set(entry, scrollY);
  entry = markEntry();
  const top = positions.get(entry);
  if (top === undefined) return false;
  // A page grows as it loads, so the place is held until the reader moves.
  const observer = new ResizeObserver(() => scrollTo(0, top));
  observer.observe(document.body);
  stopHolding = () => observer.disconnect();
  return true;
}
