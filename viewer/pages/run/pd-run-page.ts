import { html, type TemplateResult } from 'lit';
import { customElement, state } from 'lit/decorators.js';
import { type Column, toColumns } from '../../data/columns.ts';
import { type OpenedRun, openRun, type VerifiedRun } from '../../data/open-run.ts';
import { go, link } from '../../data/route.ts';
import { Loader } from '../../ui/loader.ts';
import { problemList } from '../../ui/problems.ts';
import { loading, notice } from '../../ui/states.ts';
import { Page } from '../../ui/view.ts';
import { renderHeading } from './heading.ts';
import { toRunView } from './run-view.ts';
import './pd-replays.ts';
import './pd-steps.ts';
import './run.css';
import { renderNoFiles, renderRefused, renderUnknown } from './unavailable.ts';

@customElement('pd-run-page')
export class PdRunPage extends Page {
  @state() private distrustWaived = false;
  private readonly opened = new Loader<OpenedRun>(this);
  private columns: { of: VerifiedRun; all: Column[] } | undefined;

  protected override willUpdate(): void {
    const { store, route } = this;
    const { index, pinned, unreachable } = store;
    const isLookedUp = !store.isSmall && (index.done || index.get(route.subject) !== undefined);
    // Each of these can change the answers. The page stays up while they are worked out again.
    this.opened.load([pinned, index, unreachable.length, isLookedUp], () => openRun(store, route.subject), {
      keep: true,
    });
  }

  /** The bundle's whole id, where the address holds only its start. */
  private get wholeId(): string | undefined {
    const [opened, { subject }] = [this.opened.value, this.route];
    const bundle = opened && 'report' in opened ? opened.listed?.bundle : undefined;
    return bundle !== subject && bundle?.startsWith(subject) ? bundle : undefined;
  }

  /** A short id gives way to the whole one, so that the address names the bundle's bytes. */
  protected override updated(): void {
    const { wholeId, route } = this;
    if (wholeId && this.isConnected) go(link(['run', wholeId], Object.fromEntries(route.params)), { replace: true });
  }

  override render(): unknown {
    if (this.wholeId) return loading('Verifying this run');
    return this.opened.render('Verifying this run', (opened) => {
      if (opened.kind === 'unknown') return renderUnknown(this.store, this.route.subject, opened.matches);
      if (opened.kind === 'no-files') return renderNoFiles(opened.listed);
      if (opened.kind === 'refused') return renderRefused(this.store, opened);
      if (opened.kind === 'untrusted' && !this.distrustWaived) {
        return renderRefused(this.store, opened, () => {
          this.distrustWaived = true;
        });
      }
      return this.renderRun(opened);
    });
  }

  private renderRun(verified: VerifiedRun): TemplateResult {
    if (this.columns?.of !== verified) this.columns = { of: verified, all: toColumns(verified.run) };
    const view = toRunView(verified, this.columns.all, this.store, this.route.params);
    const { problems } = verified.report;
    document.title = `${verified.run.task.terms.title} · patchdesk`;
    return html`
      ${
        verified.fromCache
          ? notice(
              'warn',
              'The host did not deliver this run',
              'It is shown from files that this browser kept, hashed again just now.',
            )
          : ''
      }
      ${
        problems.length > 0 && !verified.fromCache
          ? notice(this.distrustWaived ? 'bad' : 'warn', 'This run is not fully verified', problemList(problems))
          : ''
      }
      <pd-replays disputed .view=${view}></pd-replays>
      ${renderHeading(view)}
      <pd-steps .view=${view}></pd-steps>
    `;
  }
}
