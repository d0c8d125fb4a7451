/** JSON from another program. Invalid JSON returns `undefined`, which the caller's schema then refuses. */
export function jsonIn(text: string | null): unknown {
  try {
    return JSON.parse((text ?? '').replace(/^\ufeff/, ''));
  } catch {
    return undefined;
  }
}
