import { html, type TemplateResult } from 'lit';
import type { AnalysedChange, Analysis } from '../../shared/formats/analysis.ts';
import { CONCERN_LABELS, type Concern, concernOf, describeChange, worstFirst } from '../../shared/present/analysis.ts';
import type { DiffNote } from './code/notes.ts';
import './pd-copy.ts';
import './pd-text.ts';
import type { Appearance } from './status.ts';
import { visible } from './visible.ts';

const LOOKS: Record<Concern, Appearance> = {
  differs: ['bad', 'warning'],
  'not-run': ['warn', 'none'],
  untested: ['warn', 'warning'],
  unknown: ['plain', 'question'],
  weak: ['info', 'info'],
  tested: ['good', 'passed'],
  cosmetic: ['plain', 'none'],
};

/** What the tests show of each change, the worst first. */
export function toNotes(analysis: Analysis | undefined): DiffNote[] {
  if (!analysis) return [];
  return worstFirst(analysis).map((change) => {
    const { path, lines, removed, status } = change;
    const concern = concernOf(change);
    const said = { look: LOOKS[concern], label: CONCERN_LABELS[concern], body: renderBody(change, analysis) };
    return { id: analysis.changes.indexOf(change), path, lines, removed, ...said, isConcern: status !== 'tested' };
  });
}

function renderBody(change: AnalysedChange, analysis: Analysis): TemplateResult {
  const test = change.difference?.test;
  return html`${describeChange(change, analysis).map((sentence) => html`<p>${withCode(sentence)}</p>`)}
    ${
      test &&
      html`<details>
        <summary>As a test to paste</summary>
        <pd-text class="block" name="test.py" .text=${test}></pd-text><pd-copy .text=${test} what="the test"></pd-copy>
      </details>`
    }`;
}

/** The sentences are written for a terminal too, where backticks mark code. */
function withCode(sentence: string): unknown[] {
  return sentence
    .split(/`([^`]+)`/)
    .map((part, index) => (index % 2 ? html`<code>${visible(part)}</code>` : visible(part)));
}
