import { join } from 'node:path';
import { describeConverted } from '../../../../shared/present/converted.ts';
import { excerpt, plural } from '../../../../shared/text.ts';
import type { Created } from '../../authoring/create.ts';
import type { Recording } from '../../authoring/record.ts';
import { toLines } from '../../authoring/toml.ts';
import type { Trial } from '../../authoring/trial.ts';

const MOST_NAMES = 8;
/** At about four bytes a token, more than this overflows a context of 32,000 tokens. */
const LARGE_PROJECT_KIB = 128;
const GATE_ADVICE =
  'A patch can pass these checks and still fail your tests. To run those, use `patchdesk check --base REF`.';

export function describeCreated(folder: string, created: Created, trial: Trial): string {
  const { files, root, editable, leftOut, converted, skipped, disproved, unfinished } = created;
  const taskFile = join(folder, 'task.toml');
  return [
    `Wrote ${taskFile}, with ${plural(trial.total, 'check')}.`,
    `Copied ${plural(files.length, 'file')} from ${root}: ${listOf(files)}`,
    `Editable: ${listOf(editable)}`,
    ...section(
      'Left out:',
      leftOut.map(({ path, reason }) => `${path}: ${reason}`),
    ),
    ...(converted.length > 0 ? [`Made ${plural(converted.length, 'check')} from doctests.`] : []),
    ...[describeConverted({ converted: created.represented }) ?? []].flat(),
    ...describeSkipped(skipped),
    ...describeHar(created),
    ...describeRecording(created),
    ...(unfinished.length > 0 ? [`Written as comments, as they expect nothing yet: ${listOf(unfinished)}`] : []),
    ...(disproved.length > 0 ? [`Written as comments, as the reference fails them: ${listOf(disproved)}`] : []),
    ...describeSize(created),
    ...describeTrial(trial),
    ...(converted.length + skipped.length > 0 ? [GATE_ADVICE] : []),
    `Next: describe the fault in ${taskFile}, then run \`patchdesk check ${folder}\`.`,
  ].join('\n');
}

export function describeRecording({ recorded, unrecorded }: Recording): string[] {
  const values = recorded.map(({ id, ...expected }) => `${id}: ${excerpt(toLines(expected).join(', '), 200)}`);
  return [
    ...section('Recorded from the reference, for you to review:', values),
    ...section(
      'Not recorded:',
      unrecorded.map(({ id, reason }) => `${id}: ${reason}`),
    ),
  ];
}

function describeSkipped(skipped: Created['skipped']): string[] {
  const lines = skipped.slice(0, MOST_NAMES).map(({ file, line, reason }) => `${file}:${line}: ${reason}`);
  const more = skipped.length > MOST_NAMES ? [`and ${skipped.length - MOST_NAMES} more, listed in task.toml`] : [];
  return section('Not converted:', [...lines, ...more]);
}

function describeSize({ bytes }: Created): string[] {
  const size = Math.round(bytes / 1024);
  if (size <= LARGE_PROJECT_KIB) return [];
  return [`A model is sent all ${size} KiB of start/, which may be more than it takes. \`check\` has no such limit.`];
}

function describeHar({ har }: Created): string[] {
  if (!har) return [];
  return [
    `Read ${plural(har.steps, 'request')} from the HAR file, without request headers and cookies, ` +
      `and replaced ${plural(har.redacted, 'credential')}. Look through the bodies for anything else that is private.`,
    ...har.notes.map((text) => `  ${text}`),
  ];
}

function describeTrial({ total, start, reference, obstacle }: Trial): string[] {
  if (!start) return [`The checks cannot run yet. ${obstacle}`];
  const passes = (who: string, failed: string[]): string =>
    `${who} passes ${total - failed.length} of ${total}${failed.length > 0 ? `; not ${listOf(failed)}` : ''}.`;
  return [
    passes('The starting code', start) + (start.length === 0 ? ' Add a check that shows the fault.' : ''),
    ...(reference ? [passes('The reference', reference)] : []),
  ];
}

function section(heading: string, lines: string[]): string[] {
  return lines.length > 0 ? [heading, ...lines.map((line) => `  ${line}`)] : [];
}

function listOf(names: string[]): string {
  const more = names.length > MOST_NAMES ? ` and ${names.length - MOST_NAMES} more` : '';
  return names.slice(0, MOST_NAMES).join(', ') + more;
}
