import { relative } from 'node:path';
import { headlineOf } from '../../../../shared/present/change/headline.ts';
import { plural } from '../../../../shared/text.ts';
import type { SetupResult } from '../../authoring/setup.ts';
import { formatFailures, toChangeText } from './change.ts';
import { formatList, indent } from './lists.ts';

export function toSetupText({ trial, path, text, isWritten }: SetupResult): string {
  const { suite } = trial.change ?? trial.terms;
  const { image, base, install = [] } = suite.environment;
  const found = [
    ...(suite.folder ? [`Package: ${suite.folder}`] : []),
    `Command: ${suite.command}`,
    ...(trial.change?.runtime.sandbox === 'host'
      ? []
      : [
          `Image: ${trial.change?.runtime.image ?? image ?? base ?? 'the default'}`,
          formatList(['Install steps', install]),
        ]),
  ].join('\n');
  if (!trial.change || !text) return `${found}\n\n${toChangeText(trial)}\n\nNo test passed, so nothing was written.`;
  const name = relative('.', path);
  const failing = trial.change.findings.alreadyFailing.length;
  const ending = isWritten
    ? `Wrote ${name}, with ${plural(failing, 'known failure')}. Commit it on the base branch, whose copy judges a change.\n` +
      'Then gate a change with: patchdesk check --base main'
    : `${name} is there already, and was left as it is. This commit needs these settings:\n${indent(text)}`;
  return [found, headlineOf(trial.change), formatFailures(trial.change), ending].filter(Boolean).join('\n\n');
}

export function toSetupJson({ trial, path, text, isWritten }: SetupResult): object {
  const { outcome, reason, change } = trial;
  const { command, environment } = (change ?? trial.terms).suite;
  const knownFailures = change?.findings.alreadyFailing ?? [];
  return { outcome, reason, command, environment, knownFailures, path, written: isWritten, settings: text };
}
