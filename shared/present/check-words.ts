import type { Observation } from '../formats/observation.ts';
import type { Check } from '../formats/task.ts';
import { changedInput } from '../judge/status.ts';
import { formatText } from '../judge/values/format.ts';
import { REASON_LABELS } from './reasons.ts';

/** A check's input, as the Python or the command that it runs. */
export function describeInput(check: Check): string {
  const program = `python ${check.run}${check.stdin ? ` with input ${formatText(check.stdin)}` : ''}`;
  return [check.setup?.trim(), check.call ?? program].filter(Boolean).join('\n');
}

export function describeExpected(check: Check): string {
  const message = check.message === undefined ? '' : `: ${check.message}`;
  const parts = [
    check.returns,
    check.raises !== undefined && `raises ${check.raises}${message}`,
    check.prints !== undefined && `prints ${formatText(check.prints)}`,
    check.sleeps && `sleeps [${check.sleeps.join(', ')}]`,
    check.unchanged?.length && `leaves ${check.unchanged.join(', ')} unchanged`,
  ];
  return parts.filter(Boolean).join('\n');
}

export function describeObserved(check: Check, observation: Observation): string {
  const changed = observation.watched?.find(({ name }) => name === changedInput(check, observation));
  const parts = [
    describeEnding(check, observation),
    check.prints !== undefined && `prints ${formatText(observation.stdout?.text ?? '')}`,
    check.sleeps && `sleeps [${(observation.sleeps ?? []).join(', ')}]`,
    changed && `changes ${changed.name} from ${changed.before} to ${changed.after}`,
  ];
  return parts.filter(Boolean).join('\n');
}

function describeEnding(check: Check, { end }: Observation): string {
  switch (end.kind) {
    case 'returned':
      return end.value;
    case 'raised': {
      const place = end.file === undefined ? '' : ` (${end.file}, line ${end.line})`;
      const phase = end.phase === 'setup' ? ' during setup' : '';
      return `raises ${end.types[0]}${phase}${end.message && `: ${end.message}`}${place}`;
    }
    case 'exited':
      return check.run !== undefined && end.code === 0 ? '' : `exits with status ${end.code}`;
    case 'limit':
      return `exceeds the ${end.limit} limit`;
    case 'stopped':
      return 'stopped at an unexpected call';
    case 'fault':
      return `not observed: ${REASON_LABELS[end.fault]} (${end.detail})`;
  }
}
