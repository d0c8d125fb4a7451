import * as z from 'zod/mini';
import { bearing, type EvidenceLocation } from './location.ts';
import { preference } from './preferences.ts';

/** An address that is safe to link to. Anything else, such as `javascript:`, counts as not set. */
const Address = z.catch(z.optional(z.string().check(z.regex(/^(https?:\/\/|mailto:)/i))), undefined);

/** What the operator set for this site, in `site.json`. */
const Site = z.object({
  feedbackUrl: Address,
  liveUrl: Address,
  live: z.optional(z.boolean()),
  unpublished: z.optional(z.boolean()),
  /** Its unpublished runs need the token, which a printed command does not have. */
  guarded: z.optional(z.boolean()),
  /** Tells apart the evidence folders that one loopback address serves at different times. */
  scope: z.optional(z.string()),
  /** Signed receipts of the replays that `patchdesk demo` made on this machine. */
  receipts: z.optional(z.string()),
});
export type Site = z.infer<typeof Site>;

/** A single-file export carries its files as base64, in script elements that do not run. */
function embedded(id: string): Uint8Array | null {
  const text = document.getElementById(id)?.textContent;
  if (typeof text !== 'string') return null;
  const binary = atob(text);
  const bytes = new Uint8Array(binary.length);
  for (let index = 0; index < binary.length; index++) bytes[index] = binary.charCodeAt(index);
  return bytes;
}

export function isSingleFile(): boolean {
  return import.meta.env.MODE === 'single-file';
}

export function siteLocation(): EvidenceLocation {
  const bytes = embedded('evidence');
  if (bytes) return { kind: 'zip', bytes };
  return {
    kind: 'url',
    url: new URL('evidence/', location.href).href,
    // A link can bring the token after the evidence was opened.
    get token() {
      return preference('token');
    },
  };
}

const RETRY_MS = 1000;
let lastRead: Site = {};

/** A site needs no settings, so a file that is absent or unreadable changes none. */
export async function loadSite(): Promise<Site> {
  try {
    const bytes = embedded('site');
    const headers = bearing(preference('token'));
    const text = bytes ? new TextDecoder().decode(bytes) : await (await fetch('site.json', { headers })).text();
    lastRead = Site.parse(JSON.parse(text));
  } catch {
    // A live workspace that is restarting is still live.
  }
  return lastRead;
}

export function isLive(): boolean {
  return lastRead.live === true;
}

/** Waits while a live workspace restarts. A browser never asks again for a module that it failed to load. */
export async function untilServed(): Promise<void> {
  while (isLive() && !(await fetch('site.json', { method: 'HEAD' }).catch(() => null))?.ok) {
    await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
  }
}
