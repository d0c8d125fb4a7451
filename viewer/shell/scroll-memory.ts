const READER_INPUTS = ['wheel', 'touchstart', 'pointerdown', 'keydown'];

const STORED = 'patchdesk-scroll';

const positions = new Map<number, number>();
let entry: number | undefined;
let stopHolding = (): void => {};

// The browser would restore a position at once, while the page that it belongs to is still loading.
history.scrollRestoration = 'manual';
for (const input of READER_INPUTS) addEventListener(input, () => stopHolding(), { passive: true });

// A browser that blocks storage throws here, and then only a reload loses the place.
try {
  const storage = sessionStorage;
  for (const [id, top] of JSON.parse(storage.getItem(STORED) ?? '[]')) positions.set(id, top);
  addEventListener('pagehide', () => storage.setItem(STORED, JSON.stringify([...positions, [entry, scrollY]])));
} catch {}

/** Gives the present entry of the history an id, unless it has one from an earlier visit. */
function markEntry(): number {
  if (!history.state) history.replaceState(Math.random(), '');
  return history.state;
}

/** Call at the start, and when the link changes. After Back, Forward or a reload, it returns to the reader's place and answers true. */
export function restoreScroll(): boolean {
  stopHolding();
  if (entry !== undefined) positions.set(entry, scrollY);
  entry = markEntry();
  const top = positions.get(entry);
  if (top === undefined) return false;
  // A page grows as it loads, so the place is held until the reader moves.
  const observer = new ResizeObserver(() => scrollTo(0, top));
  observer.observe(document.body);
  stopHolding = () => observer.disconnect();
  return true;
}
