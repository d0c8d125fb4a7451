import { html, type TemplateResult } from 'lit';
import { customElement, property, state } from 'lit/decorators.js';
import { SUITE_WITNESS } from '../../../shared/present/labels.ts';
import { reasonLabel } from '../../../shared/present/reasons.ts';
import type { ListedTest } from '../../../shared/present/suite.ts';
import { count, counted } from '../format.ts';
import { lazyFold } from '../pd-fold.ts';
import '../pd-parts.ts';
import '../pd-text.ts';
import { type Appearance, OUTCOME_APPEARANCE, status } from '../status.ts';
import { View } from '../view.ts';
import { visible } from '../visible.ts';
import './tests.css';

const ROWS_AT_ONCE = 50;

const isFailure = ({ status, counts }: ListedTest): boolean => counts && status !== 'passed';

/** A suite's tests on one version of the code. Failures come first, and the rest are one count until it is opened. */
@customElement('pd-tests')
export class PdTests extends View {
  /** The version of the code. */
  @property() name = '';
  @property({ attribute: false }) tests: ListedTest[] = [];
  @state() private query = '';

  override render(): TemplateResult {
    const failed = this.tests.filter(isFailure);
    const rest = this.tests.filter((test) => !isFailure(test));
    const passed = rest.filter(({ counts }) => counts).length;
    const others = `${count(passed)} passed${rest.length > passed ? `, and ${count(rest.length - passed)} not counted` : ''}`;
    const found = [...failed, ...rest].filter(({ id }) => id.toLowerCase().includes(this.query.toLowerCase()));
    return html`<div class="card">
      <header><b>${this.name}: ${counted(failed.length + passed, 'test')}</b> <span class="muted">· ${SUITE_WITNESS}</span></header>
      <div class="divided">
        <div class="padded stack tight">
          <label class="field"><span>Find a test</span><input type="search" spellcheck="false" @input=${this.search}></label>
          <p class="small muted" role="status">${this.query && `${counted(found.length, 'test')} found`}</p>
        </div>
        ${renderRows(this.query ? found : failed)}
        ${this.query || rest.length === 0 ? '' : lazyFold(others, () => renderRows(rest))}
      </div>
    </div>`;
  }

  private search({ target }: Event): void {
    this.query = (target as HTMLInputElement).value.trim();
  }
}

function renderRows(tests: ListedTest[]): TemplateResult | string {
  return testRows(tests.map((test) => ({ ...test, mark: markOf(test) })));
}

/** A changed expectation asks for approval, so it does not look like a failure. */
export function testAppearance({ status: value, reason }: Pick<ListedTest, 'status' | 'reason'>): Appearance {
  if (reason === 'expectation-changed') return ['warn', 'question'];
  return OUTCOME_APPEARANCE[value === 'skipped' ? 'not-run' : value];
}

function markOf(test: ListedTest): TemplateResult {
  if (!test.counts) return status(['plain', 'none'], `${test.status}, not counted`);
  return status(testAppearance(test), test.status === 'passed' ? test.status : reasonLabel(test.reason));
}

export interface TestRow {
  id: string;
  mark?: unknown;
  /** What the test runner said of it. */
  output?: string;
}

interface RowOptions {
  /** How many are put on the page at a time. */
  size?: number;
  noun?: string;
  /** Says what code the outputs are of, where that is not plain. Then none stands open. */
  caption?: string;
}

/** Tests by name. One with an output folds open to it, and the first stands open. */
export function testRows(tests: TestRow[], options: RowOptions = {}): TemplateResult | string {
  if (tests.length === 0) return '';
  const { size = ROWS_AT_ONCE, noun = 'test', caption } = options;
  const row = ({ id, mark, output }: TestRow, index: number): TemplateResult => {
    const name = html`${mark} <code>${visible(id, 400)}</code>`;
    if (!output) return html`<li class="test">${name}</li>`;
    return html`<li><details class="folded" ?open=${index === 0 && !caption}>
      <summary>${name}</summary>
      <div class="stack tight">
        ${caption && html`<span class="small muted">${caption}</span>`}
        <pd-text class="block" name="output.txt" limit="5000" .text=${output}></pd-text>
      </div>
    </details></li>`;
  };
  const first = (rows: number): TemplateResult => html`<ul class="bare tests">${tests.slice(0, rows).map(row)}</ul>`;
  return html`<pd-parts .noun=${noun} .size=${size} .total=${tests.length} .first=${first}></pd-parts>`;
}
