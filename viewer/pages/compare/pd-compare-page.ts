import { html, type TemplateResult } from 'lit';
import { customElement } from 'lit/decorators.js';
import { joinSavedChecks } from '../../../shared/present/statistics/authors.ts';
import { compareEntrants } from '../../../shared/present/statistics/compare.ts';
import { type Entrant, toEntrants } from '../../../shared/present/statistics/entrants.ts';
import { nameOf } from '../../../shared/present/statistics/wording.ts';
import { amend, go, link } from '../../data/route.ts';
import { counted } from '../../ui/format.ts';
import { type Option, select } from '../../ui/labelled.ts';
import { Loader } from '../../ui/loader.ts';
import { noRuns } from '../../ui/missing-runs.ts';
import { commandLine, shellWord } from '../../ui/pd-command.ts';
import { empty, notice } from '../../ui/states.ts';
import { Page } from '../../ui/view.ts';
import { visible } from '../../ui/visible.ts';
import { choosePair, type Pair } from './choose-pair.ts';
import './compare.css';
import { renderGrid } from './grid.ts';
import { renderRanking } from './ranking.ts';
import { toSides } from './sides.ts';
import { renderUsage } from './usage.ts';
import { renderConditions, renderVerdict } from './verdict.ts';

@customElement('pd-compare-page')
export class PdComparePage extends Page {
  private readonly entrants = new Loader<Entrant[]>(this);

  /** Figures from part of the index would be wrong, so none shows until all of it is in. */
  override willUpdate(): void {
    const { store } = this;
    this.entrants.load([store.index], async () => {
      await store.loadAll();
      const summaries = store.runs.map(({ summary }) => summary);
      return joinSavedChecks(toEntrants(store.plans, summaries));
    });
  }

  override render(): TemplateResult {
    return html`
      <header class="stack tight">
        <h1>Compare</h1>
        <p class="muted">
          Figures come from the index. <a href=${link('verify')}>Verify</a> checks the index against every bundle.
        </p>
      </header>
      ${this.entrants.render('Reading the index', (entrants) => this.renderEntrants(entrants))}
    `;
  }

  private renderEntrants(entrants: Entrant[]): unknown {
    if (entrants.length === 0) {
      if (this.store.hasIndex && this.store.indexProblems.length > 0) return noRuns(this.store);
      return empty('No campaign to compare', html`Campaigns appear here after <code>patchdesk publish</code>.`);
    }
    const wanted = ['a', 'b'].map((side) => this.route.params.get(side));
    const [a, b] = wanted.map((id) => entrants.find((entrant) => entrant.id === id));
    const unknown = wanted.find((id) => id !== null && !entrants.some((entrant) => entrant.id === id));
    const pair = choosePair(entrants, a, a === b ? undefined : b);
    const sides = toSides(pair ?? entrants);
    const comparison = pair && compareEntrants(...pair);
    return [
      unknown
        ? notice('warn', html`This evidence has no campaign ${visible(unknown, 120)}`, 'Another stands in its place.')
        : '',
      pair
        ? this.renderChoice(entrants, pair)
        : notice('info', 'There is one campaign here', 'A comparison needs two.'),
      renderRanking(pair ?? entrants, entrants),
      comparison ? html`<div class="columns">${renderConditions(comparison)} ${renderVerdict(comparison)}</div>` : '',
      renderUsage(sides),
      renderGrid(sides, this.store.index.runs, this.route.params),
      pair
        ? commandLine(
            html`For the same figures, run this in a folder that holds a copy of this evidence as <code>evidence/</code>:`,
            `patchdesk compare ${pair.map(({ id }) => shellWord(id)).join(' ')}`,
          )
        : '',
    ];
  }

  private renderChoice(entrants: Entrant[], [a, b]: Pair): TemplateResult {
    const options = entrants.map(
      (entrant): Option => [
        entrant.id,
        `${nameOf(entrant)} · ${entrant.approachLabel} · ${counted(entrant.runs.length, 'run')} · ${entrant.campaign}`,
      ],
    );
    // Choosing the other side's campaign swaps the two.
    const chooseA = (id: string): void => go(amend({ a: id, b: id === b.id ? a.id : b.id }));
    const chooseB = (id: string): void => go(amend({ a: id === a.id ? b.id : a.id, b: id }));
    return html`<div class="columns">
        ${select('Campaign A', options, a.id, chooseA)} ${select('Campaign B', options, b.id, chooseB)}
      </div>`;
  }
}
