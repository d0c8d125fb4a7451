/** JSON from another program. Text that is not JSON gives `undefined`, which a schema then refuses like any other. */
export function jsonIn(text: string | null): unknown {
  try {
    return JSON.parse((text ?? '').replace(/^\ufeff/, ''));
  } catch {
    return undefined;
  }
}
