import { parsePatch } from 'diff';
import { html, type TemplateResult } from 'lit';
import type { WrongCode } from '../../../shared/evidence/index/survivors.ts';
import type { NearMiss, Survivor } from '../../../shared/formats/validation.ts';
import { diffLinesView, type MarkedLine } from '../../ui/diff-lines.ts';
import { counted } from '../../ui/format.ts';
import { section } from '../../ui/labelled.ts';
import { notice } from '../../ui/states.ts';
import { status } from '../../ui/status.ts';
import { visible } from '../../ui/visible.ts';

const MOST_DIFFS = 100;
const MOST_LINES = 200;
const MOST_NAMED = 3;

/** A patch that cannot be parsed, or has no lines of text, is shown as it stands. */
function toLines(patch: string): MarkedLine[] {
  const asWritten = patch.split('\n').map((text) => ({ mark: ' ', text }));
  try {
    const lines = parsePatch(patch).flatMap(({ oldFileName = '', newFileName = '', hunks }) => {
      const path = (newFileName === '/dev/null' ? oldFileName : newFileName).replace(/^[ab]\//, '');
      return hunks.flatMap(({ newStart, lines }) => [
        { mark: '@', text: `${path}, line ${newStart}` },
        ...lines.map((line) => ({ mark: line.charAt(0), text: line.slice(1).replace(/\r$/, '') })),
      ]);
    });
    return lines.length > 0 ? lines : asWritten;
  } catch {
    return asWritten;
  }
}

function renderCard(name: string, verdict: TemplateResult, diff: string): TemplateResult {
  return html`<li class="card">
    <header class="row spread"><h3>${visible(name, 200)}</h3>${verdict}</header>
    ${diffLinesView(toLines(diff), MOST_LINES)}
  </li>`;
}

function renderNearMiss({ name, diff, caughtBy }: NearMiss): TemplateResult {
  const named = caughtBy
    .slice(0, MOST_NAMED)
    .map((id, index) => html`${index > 0 ? ', ' : ''}<code>${visible(id, 200)}</code>`);
  const verdict =
    caughtBy.length > 0
      ? status(['good', 'passed'], html`Caught by ${named}${caughtBy.length > MOST_NAMED ? ' and others' : ''}`)
      : status(['warn', 'warning'], 'No check failed');
  return renderCard(name, verdict, diff);
}

function renderSurvivor({ file, line, operator, diff }: Survivor): TemplateResult {
  return renderCard(`${file}, line ${line}: ${operator}`, status(['warn', 'warning'], 'No check caught it'), diff);
}

function renderList<T>(title: string, meaning: string, items: T[], card: (item: T) => TemplateResult): unknown {
  if (items.length === 0) return '';
  const rest =
    items.length > MOST_DIFFS ? ` And ${counted(items.length - MOST_DIFFS, 'more is', 'more are')} not shown.` : '';
  return section(
    title,
    html`<p class="muted">${meaning}${rest}</p><ul class="bare stack">${items.slice(0, MOST_DIFFS).map(card)}</ul>`,
  );
}

/** The wrong code that tested a task's checks, as diffs. */
export function renderWrongCode(wrong: WrongCode | 'withheld'): unknown {
  if (wrong === 'withheld') {
    return notice('plain', 'Near misses and surviving mutants are withheld', 'The checks are sealed.', 'lock');
  }
  return [
    renderList(
      'Near misses',
      'Repairs that look right and are wrong, each as a change to the starting code.',
      wrong.nearMisses ?? [],
      renderNearMiss,
    ),
    renderList(
      'Surviving mutants',
      'Small changes to the reference that pass every check. Each shows a missing check, unless it breaks no requirement.',
      wrong.survivors,
      renderSurvivor,
    ),
  ];
}
