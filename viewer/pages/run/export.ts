import { html, type TemplateResult } from 'lit';
import { keyed } from 'lit/directives/keyed.js';
import { toMarkdown } from '../../../shared/present/export/markdown.ts';
import { toPatch } from '../../../shared/present/export/patch.ts';
import { suiteChanges } from '../../../shared/present/suite.ts';
import { download } from '../../ui/download.ts';
import { counted } from '../../ui/format.ts';
import { downloadName, offer, offerBundle, offerReplay } from '../../ui/record/downloads.ts';
import { notice } from '../../ui/states.ts';
import { outcomeWords } from '../../ui/status.ts';
import { visible } from '../../ui/visible.ts';
import type { RunView } from './run-view.ts';
import '../../ui/record/pd-review.ts';

function fileName({ run, bundle }: RunView, ending: string): string {
  return downloadName(run.task.id, bundle, ending);
}

function renderWarning({ run, shown }: RunView): TemplateResult | string {
  const broke = suiteChanges(run.task, run.start, shown.execution).regressed;
  if (broke.length > 0) {
    const title = `This patch breaks ${counted(broke.length, 'check')} that the starting code passed`;
    return notice('warn', title, html`<code>${visible(broke.join(', '), 600)}</code>`);
  }
  const outcome = shown.attempt?.outcome;
  if (!shown.files || !outcome || outcome === 'passed') return '';
  return notice('warn', 'This patch has not passed every check', `${outcomeWords(outcome)}.`);
}

/** The last step: the downloads. Each file is made in the page from verified bytes. */
export function renderExport(view: RunView): TemplateResult {
  const { run, bundle, shown, report, store } = view;
  const attempt = shown.attempt ?? undefined;
  const changed = attempt?.proposal?.files ?? {};
  const ofTree = attempt?.proposal?.change?.patch;
  const hasPatch = ofTree || Object.entries(changed).some(([path, text]) => run.task.terms.files[path] !== text);
  const patchName = fileName(view, run.attempts.length > 1 ? `-attempt-${shown.number}.patch` : '.patch');
  const savePatch = (): void => download(patchName, ofTree ?? toPatch(run.task, changed));
  const saveSummary = (): void => download(fileName(view, '.md'), toMarkdown(run, { bundle, attempt }));
  return html`${renderWarning(view)}
    <div class="columns">
      <ul class="card bare divided">
        ${offer(
          'Download patch',
          hasPatch
            ? html`${shown.name}, for <code>git apply</code>.`
            : `${shown.name} ${shown.files ? 'changes no file' : 'gave no patch'}.`,
          hasPatch ? savePatch : null,
          true,
        )}
        ${offerBundle(report, fileName(view, '.zip'))}
        ${offer('Download summary', 'Markdown for a pull request. It shows no hidden value.', saveSummary)}
        ${offerReplay(store, view, fileName(view, '.zip'), run.task.terms.project !== undefined)}
      </ul>
      ${keyed(bundle, html`<pd-review .bundle=${bundle} .run=${run.id} .attempt=${shown.number} .name=${fileName(view, '-review.json')}></pd-review>`)}
    </div>`;
}
