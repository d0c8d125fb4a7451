import { html } from 'lit';
import { state } from 'lit/decorators.js';
import { type OpenedRecord, openRecord, type Verified } from '../../data/open-record.ts';
import { go, link } from '../../data/route.ts';
import { Loader } from '../loader.ts';
import { problemList } from '../problems.ts';
import { loading, notice } from '../states.ts';
import { Page } from '../view.ts';
import './pd-replays.ts';
import { renderNoFiles, renderRefused, renderUnknown } from './unavailable.ts';

/** The page of one run or one gated change. It shows nothing from a record that did not verify. */
export abstract class RecordPage<Shown extends Verified> extends Page {
  protected abstract readonly kind: Shown['kind'];
  @state() private distrustWaived = false;
  private readonly opened = new Loader<OpenedRecord>(this);

  protected abstract renderRecord(record: Shown): unknown;

  protected override willUpdate(): void {
    const { store, route } = this;
    const { index, pinned, unreachable } = store;
    const isLookedUp = !store.isSmall && (index.done || index.getRecord(route.subject) !== undefined);
    // Each of these can change the answers. The page stays up while they are worked out again.
    this.opened.load([pinned, index, unreachable.length, isLookedUp], () => openRecord(store, route.subject), {
      keep: true,
    });
  }

  /** The record's own address, where the link has only the start of its bundle's id, or the other kind's page. */
  private get ownAddress(): string | undefined {
    const [opened, { subject, params }] = [this.opened.value, this.route];
    if (!opened || opened.kind === 'unknown') return undefined;
    const record = opened.kind === 'untrusted' ? opened.record : opened;
    const isListedChange = opened.listed?.kind === 'change';
    const kind = 'bundle' in record ? record.kind : isListedChange ? 'change' : this.kind;
    const id = opened.listed?.bundle?.startsWith(subject) ? opened.listed.bundle : subject;
    return kind === this.kind && id === subject ? undefined : link([kind, id], Object.fromEntries(params));
  }

  protected override updated(): void {
    const { ownAddress } = this;
    if (ownAddress && this.isConnected) go(ownAddress, { replace: true });
  }

  override render(): unknown {
    const { store, kind } = this;
    if (this.ownAddress) return loading(`Verifying this ${kind}`);
    return this.opened.render(`Verifying this ${kind}`, (opened) => {
      if (opened.kind === 'unknown') return renderUnknown(store, kind, this.route.subject, opened.matches);
      if (opened.kind === 'no-files') return renderNoFiles(opened.listed);
      if (opened.kind === 'refused') return renderRefused(store, kind, opened);
      if (opened.kind === 'untrusted' && !this.distrustWaived) {
        return renderRefused(store, kind, opened, () => {
          this.distrustWaived = true;
        });
      }
      const record = (opened.kind === 'untrusted' ? opened.record : opened) as Shown;
      return html`${this.renderDoubts(record)}
        <pd-replays disputed .view=${{ report: record.report, store }}></pd-replays>
        ${this.renderRecord(record)}`;
    });
  }

  private renderDoubts({ fromCache, report: { problems } }: Verified): unknown {
    const kept = 'It is shown from files that this browser kept, hashed again just now.';
    if (fromCache) return notice('warn', `The host did not deliver this ${this.kind}`, kept);
    if (problems.length === 0) return '';
    return notice(
      this.distrustWaived ? 'bad' : 'warn',
      `This ${this.kind} is not fully verified`,
      problemList(problems),
    );
  }
}
