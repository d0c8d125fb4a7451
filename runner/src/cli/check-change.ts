import { basename } from 'node:path';
import type { Change } from '../../../shared/formats/change.ts';
import { headlineOf } from '../../../shared/present/change/headline.ts';
import { type GateResult, gate } from '../gate/gate.ts';
import type { GateOptions } from '../gate/options.ts';
import { terminal } from '../system/events.ts';
import { workspaceAt } from '../system/workspace.ts';
import { note, print, printJson, toPrintable, writeSummary } from './output.ts';
import { toChangeJson, toChangeJunit, toChangeMarkdown, toChangeText } from './print/change.ts';
import { untilStopped } from './stopping.ts';

export interface Outputs {
  junit?: string;
  markdown?: string;
  json?: boolean;
  save?: boolean;
  open?: boolean;
}

/** `check --base`: gates a change, and writes what was asked for. */
export async function checkChange(options: GateOptions & Outputs): Promise<GateResult['outcome']> {
  let hasHeadline = false;
  const onPass = (change: Change): void => {
    hasHeadline = !options.json;
    if (hasHeadline) print(`${headlineOf(change)}\n`);
  };
  const result = await untilStopped((signal) => gate(options, { signal, mayInstall, onPass }));
  const saved = options.save ? await save(result) : undefined;
  if (options.junit) writeSummary(options.junit, result, toGateJunit);
  if (options.markdown) writeSummary(options.markdown, result, toChangeMarkdown);
  if (options.json) printJson(toChangeJson(toPrintable(result), saved));
  else print(toChangeText(toPrintable(result), hasHeadline));
  if (options.open) await review(result);
  return result.outcome;
}

export function toGateJunit(result: GateResult): string {
  return toChangeJunit(basename((result.change ?? result.terms).repository).replace(/\.git$/, ''), result);
}

async function mayInstall(files: string[]): Promise<boolean> {
  const question = `The change alters ${files.join(', ')}. Run its install step, with a network?`;
  return (await terminal.confirm?.(question)) ?? false;
}

async function save({ change }: GateResult): Promise<string | undefined> {
  if (change) return (await import('../campaign/save-check.ts')).saveChange(workspaceAt(), change);
  note('Nothing is saved, as no test ran.');
  return undefined;
}

async function review({ change }: GateResult): Promise<void> {
  if (change) await (await import('./review.ts')).showReview(change);
  else note('There is nothing to review, as no test ran.');
}
