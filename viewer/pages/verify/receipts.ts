import { html, type TemplateResult } from 'lit';
import { verifyBundle } from '../../../shared/evidence/bundle/verify.ts';
import { LIMITS } from '../../../shared/evidence/limits.ts';
import { readReceipts, type SignedReceipt } from '../../../shared/evidence/witness/receipt.ts';
import { publishersOf, type Replay, toReplays } from '../../../shared/evidence/witness/replays.ts';
import { droppedReceipts } from '../../data/receipts.ts';
import { link } from '../../data/route.ts';
import type { EvidenceStore } from '../../data/store.ts';
import { counted } from '../../ui/format.ts';
import { renderReplay } from '../../ui/replay.ts';
import { visible } from '../../ui/visible.ts';

const MOST_SHOWN = 20;

/** A dropped receipt's replay, and the page of its record if the evidence has that. */
export interface DroppedReplay extends Replay {
  record?: { kind: string; title: string };
}

/** Verifies dropped files of receipts, and keeps them for the pages of their records. */
export async function keepReceipts(files: File[], store: EvidenceStore): Promise<DroppedReplay[]> {
  const receipts = (await Promise.all(files.map(readFile))).flat();
  await store.loadAll();
  for (const receipt of receipts) droppedReceipts.push(receipt);
  const { opened, index } = store;
  const lone =
    opened.kind === 'bundle' ? await verifyBundle(opened.source, opened.bundle, { folder: '', derive: false }) : null;
  const publishers = new Set([...publishersOf(index), ...(lone?.signers ?? [])]);
  const recordOf = (bundle: string): DroppedReplay['record'] => {
    const listed = index.getRecord(bundle);
    if (listed) return { kind: store.asShown(listed).kind, title: listed.summary.title };
    if (lone?.bundle !== bundle) return undefined;
    return { kind: lone.change ? 'change' : 'run', title: lone.change?.title ?? lone.run?.task.terms.title ?? bundle };
  };
  const replays = toReplays(receipts, (key) => publishers.has(key));
  return replays.map((replay) => ({ ...replay, record: recordOf(replay.receipt.bundle) }));
}

async function readFile(file: File): Promise<SignedReceipt[]> {
  if (file.size > LIMITS.fileBytes)
    throw new Error(`${file.name} is larger than the limit of ${LIMITS.fileBytes} bytes.`);
  return readReceipts(new Uint8Array(await file.arrayBuffer()), file.name);
}

export function renderDropped(replays: DroppedReplay[]): TemplateResult {
  const differing = replays.filter(({ receipt }) => receipt.result === 'differs').length;
  const rest = replays.length - MOST_SHOWN;
  const row = (replay: DroppedReplay): TemplateResult => {
    const { run, bundle } = replay.receipt;
    const { record } = replay;
    return html`<li class="padded stack tight">
      ${
        record
          ? html`<p><a href=${link([record.kind, bundle], { step: 'evidence' })}>${visible(record.title, 200)}</a></p>${renderReplay(replay)}`
          : html`<p>This evidence does not list <code>${run}</code> with that bundle. The receipt says: ${replay.receipt.result}. Signed by <code>${replay.signer}</code></p>`
      }
    </li>`;
  };
  return html`<div class="card divided">
    <p class="padded" role="status">
      <b>${counted(replays.length, 'receipt')} with a good signature; ${differing} in disagreement.</b>
      Each shows on its record’s page until you reload.
    </p>
    <ul class="bare divided">${replays.slice(0, MOST_SHOWN).map(row)}</ul>
    ${rest > 0 ? html`<p class="padded muted">And ${rest} more.</p>` : ''}
  </div>`;
}
