import { html, type TemplateResult } from 'lit';
import { toFingerprint } from '../data/pins.ts';
import { currentRoute } from '../data/route.ts';
import type { EvidenceStore } from '../data/store.ts';
import './pd-copy.ts';
import { badge } from './status.ts';

/** Whoever made a link chose the fingerprint in it, so a match is reported and pins nothing. */
export function linkMatch(signers: string[]): TemplateResult | string {
  const named = currentRoute().params.get('key');
  if (named === null) return '';
  return signers.includes(toFingerprint(named) ?? '')
    ? badge(['plain', 'info'], 'Signer matches this link')
    : badge(['bad', 'failed'], 'Signer does not match this link');
}

/** A key's fingerprint, and the button that pins or unpins it. */
export function signerRow(desk: EvidenceStore, fingerprint: string): TemplateResult {
  const isPinned = desk.pinned.includes(fingerprint);
  const toggle = (): Promise<void> => (isPinned ? desk.unpin(fingerprint) : desk.pin(fingerprint));
  return html`<div class="row">
    <code>${fingerprint}</code>
    <button class="button small" @click=${toggle}>${isPinned ? 'Unpin this key' : 'Pin this key'}</button>
    <pd-copy .text=${fingerprint} what="the fingerprint"></pd-copy>
  </div>`;
}
