import { html, type TemplateResult } from 'lit';
import { customElement } from 'lit/decorators.js';
import { isFinding } from '../../shared/evidence/problems.ts';
import { link } from '../data/route.ts';
import { problemList } from '../ui/problems.ts';
import { notice } from '../ui/states.ts';
import { Page } from '../ui/view.ts';
import { visible } from '../ui/visible.ts';

/** What a reader must know on every page: whose evidence this is, and anything wrong with its index. */
@customElement('pd-banners')
export class PdBanners extends Page {
  override render(): unknown[] {
    return [this.renderSource(), this.renderSigners(), this.renderHistory(), this.renderIndexProblems()];
  }

  private renderSource(): TemplateResult | string {
    const { dropped, site } = this.store;
    if (dropped !== null) {
      const back = html`It stays in this browser. <a href=${link('verify', { in: null })}>Back to this site’s evidence</a>`;
      return notice('info', html`You are reading ${visible(dropped, 100)}, not this site’s evidence`, back, 'tray');
    }
    if (!site.unpublished || this.route.page === 'try') return '';
    return notice('info', `This ${site.live ? 'live workspace' : 'preview'} includes runs that are not published yet`);
  }

  /** Lists and figures come from the index alone, so no run's own warning covers them. */
  private renderSigners(): TemplateResult | string {
    const { pinned, index } = this.store;
    if (pinned.length === 0 || index.signers.every((signer) => pinned.includes(signer))) return '';
    const body = html`Its lists and totals are that signer’s word. <a href=${link('verify')}>See the keys</a>`;
    return notice('warn', 'A key that you have not pinned signed this index', body);
  }

  private renderHistory(): TemplateResult | string {
    const { history, index } = this.store;
    if (history.kind !== 'rewritten') return '';
    return notice(
      'bad',
      index.exists ? 'History was rewritten since your last visit' : 'The index of your last visit is gone',
      html`<div class="stack">
        <p>The index may only grow, and this one does not extend the one that this browser saw here before. Runs may have been dropped or changed.</p>
        ${problemList(history.problems)}
        <p><button class="button small" @click=${() => this.store.acceptHistory()}>Accept the new history</button></p>
      </div>`,
    );
  }

  private renderIndexProblems(): TemplateResult | string {
    const { index, unreachable } = this.store;
    if (unreachable.length > 0)
      return notice('warn', 'Could not load the index again, so this is an earlier one', problemList(unreachable));
    const { problems } = index;
    if (problems.length === 0 || !this.store.hasIndex) return '';
    return problems.some(isFinding)
      ? notice('bad', 'The index failed verification, so runs may be missing here', problemList(problems))
      : notice('warn', 'Could not load the whole index', problemList(problems));
  }
}
