import './grid.css';
import { html, type TemplateResult } from 'lit';
import { customElement, property, state } from 'lit/decorators.js';
import { repeat } from 'lit/directives/repeat.js';
import type { CheckOutline, Terms } from '../../../shared/formats/task.ts';
import type { Column } from '../../data/columns.ts';
import { amend, go } from '../../data/route.ts';
import { cellStatus, moveOf } from '../../ui/cell-status.ts';
import { count, counted } from '../../ui/format.ts';
import { icon } from '../../ui/icons.ts';
import { View } from '../../ui/view.ts';
import { visible } from '../../ui/visible.ts';
import { renderCheck } from './check.ts';
import type { RunView } from './run-view.ts';

const ROWS_AT_ONCE = 100;
/** More versions of the code do not fit a phone, so the grid then scrolls in a frame of its own. */
const COLUMNS_THAT_FIT = 3;

/** The value of `check` in a link that leaves every check closed. No check has this id. */
const NONE = '-';

/** Every check against every version of the code. One check at a time opens in place. */
@customElement('pd-check-grid')
export class PdCheckGrid extends View {
  @property({ attribute: false }) view!: RunView;
  @state() private rows = ROWS_AT_ONCE;

  override render(): TemplateResult {
    const { run, columns, open, params, shown } = this.view;
    const { outline } = run.task.terms;
    const failing = outline.filter(({ id }) => (shown.results.get(id)?.status ?? 'passed') !== 'passed');
    // Where nothing ran, a count of no failures would read as a pass.
    const isFiltered = params.get('only') === 'failing' && shown.execution !== null;
    const listed = isFiltered ? failing : outline;
    const kept = new Set(listed.filter(({ id }, index) => index < this.rows || id === open?.check));
    const groups = toGroups(run.task.terms)
      .map((group) => ({ ...group, checks: group.checks.filter((check) => kept.has(check)) }))
      .filter(({ checks }) => checks.length > 0 || listed.length === outline.length);
    return html`<div class="card">
      <header class="row spread">
        <span><b>${counted(outline.length, 'check')}</b>
          <span class="muted">· ${count(run.task.terms.examples.length)} shown to the model as examples</span></span>
        <span class="segments" role="group" aria-label="Checks to list" ?hidden=${!shown.execution}>
          <a href=${amend({ only: null })} aria-current=${!isFiltered}>All</a>
          <a href=${amend({ only: 'failing' })} aria-current=${isFiltered}>Not passing (${count(failing.length)})</a>
        </span>
      </header>
      <div class="grid-frame ${columns.length > COLUMNS_THAT_FIT ? 'scroll' : ''}">
        <table class="grid">
          <thead><tr><th scope="col">Check</th>${columns.map((column) => html`<th scope="col" aria-current=${column === shown}>${column.name}</th>`)}</tr></thead>
          ${groups.map((group) => this.renderGroup(group))}
        </table>
      </div>
      ${kept.size < listed.length ? this.renderMore(listed.length - kept.size) : ''}
    </div>`;
  }

  private renderGroup({ requirement, checks }: Group): TemplateResult {
    const heading =
      requirement &&
      html`<tr class="requirement">
      <th scope="rowgroup" colspan=${this.view.columns.length + 1}><div>
        <b>${visible(requirement.id, 100)}</b> <span class="muted">${visible(requirement.text)}</span>
      </div></th>
    </tr>`;
    return html`<tbody>${heading}${repeat(
      checks,
      ({ id }) => id,
      (check) => this.renderRow(check, requirement?.id),
    )}</tbody>`;
  }

  private renderRow(check: CheckOutline, under: string | undefined): TemplateResult {
    const { columns, open, shown } = this.view;
    const isOpen = open?.check === check.id;
    const failing = [shown, ...columns.toReversed()].find(({ results }) => results.get(check.id)?.status === 'failed');
    const toggle = (): void => this.open(isOpen ? NONE : check.id, failing ?? shown);
    const also = check.covers.filter((id) => id !== under).join(', ');
    return html`<tr class=${isOpen ? 'check open' : 'check'}>
        <th scope="row">
          <button data-stop aria-expanded=${isOpen} @click=${toggle}>
            ${icon('chevron')}<code>${visible(check.id, 200)}</code>
            ${check.public ? html`<span class="badge plain">example</span>` : ''}
            ${also && html`<span class="small muted wide">also covers ${visible(also, 200)}</span>`}
          </button>
        </th>
        ${columns.map((column) => this.renderCell(check.id, column))}
      </tr>
      ${
        isOpen
          ? html`<tr><td colspan=${columns.length + 1}><div class="detail">${renderCheck(this.view, check.id, open.column)}</div></td></tr>`
          : ''
      }`;
  }

  private renderCell(check: string, column: Column): TemplateResult {
    const { open } = this.view;
    if (!column.results.has(check)) return html`<td><span class="cell">${cellStatus(column, check)}</span></td>`;
    return html`<td class=${moveOf(column, check) ?? ''}>
      <button class="cell" aria-pressed=${open?.check === check && open.column === column}
        @click=${() => this.open(check, column)}>
        <span class="offscreen">${visible(check, 200)}, ${column.name}:</span>${cellStatus(column, check)}
      </button>
    </td>`;
  }

  private renderMore(rest: number): TemplateResult {
    const more = (): void => {
      this.rows += ROWS_AT_ONCE;
    };
    return html`<p class="padded"><button class="button" @click=${more}>Show more (${counted(rest, 'check')} left)</button></p>`;
  }

  private open(check: string, column: Column): void {
    // Outside the tour, a step in the address would scroll the page to it.
    const step = this.view.params.has('tour') ? 'evidence' : null;
    go(amend({ step, check, on: check === NONE ? null : column.number }), { replace: true });
  }
}

interface Group {
  /** `null` for the checks that cover no requirement. */
  requirement: Terms['requirements'][number] | null;
  checks: CheckOutline[];
}

/**
 * Checks by requirement. One that covers several is listed once, under the requirement with the fewest checks, which is
 * the one that it most likely exists for.
 */
function toGroups({ requirements, outline }: Terms): Group[] {
  const sizes = new Map<string, number>();
  for (const id of outline.flatMap(({ covers }) => covers)) sizes.set(id, (sizes.get(id) ?? 0) + 1);
  const groups = new Map<string, Group>(requirements.map((each) => [each.id, { requirement: each, checks: [] }]));
  const rest: Group = { requirement: null, checks: [] };
  for (const check of outline) {
    const [rarest = ''] = check.covers.toSorted((a, b) => (sizes.get(a) ?? 0) - (sizes.get(b) ?? 0));
    (groups.get(rarest) ?? rest).checks.push(check);
  }
  return [...groups.values(), ...(rest.checks.length > 0 ? [rest] : [])];
}
