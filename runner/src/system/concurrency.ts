import pLimit, { type LimitFunction } from 'p-limit';

/**
 * Works through items in order, `width` at a time, or within a limit that is shared with other work. After a failure it
 * starts no more, and waits for the rest.
 */
export async function inPool<T>(
  items: readonly T[],
  width: number | LimitFunction,
  work: (item: T, index: number) => Promise<void>,
): Promise<void> {
  const failures: unknown[] = [];
  const limit = typeof width === 'number' ? pLimit(width) : width;
  await limit.map(items, async (item, index) => {
    if (failures.length === 0) await work(item, index).catch((error) => failures.push(error));
  });
  if (failures.length > 0) throw failures[0];
}

/** Waits for a place within a limit, and gives the function that frees it. */
export function takePlace(limit: LimitFunction): Promise<() => void> {
  return new Promise((granted) => limit(() => new Promise<void>(granted)));
}

/** As `Promise.all`, but a failure is thrown only once the others have ended too. */
export async function allEnded(work: Promise<unknown>[]): Promise<void> {
  await Promise.allSettled(work);
  await Promise.all(work);
}

/** Inside `AbortSignal.any`, Node 20 may collect an `AbortSignal.timeout` as garbage, and it then never fires. */
export function withTimeLimit(ms: number, signal?: AbortSignal): AbortSignal {
  const limit = AbortSignal.timeout(Math.ceil(ms));
  // A signal with a listener is kept.
  limit.addEventListener('abort', () => {});
  return signal ? AbortSignal.any([limit, signal]) : limit;
}

/** Caches a promise under a key, and removes it if it rejects. */
export function remember<T>(memory: Map<string, Promise<T>>, key: string, make: () => Promise<T>): Promise<T> {
  const known = memory.get(key);
  if (known) return known;
  const made = make();
  memory.set(key, made);
  made.catch(() => memory.delete(key));
  return made;
}
