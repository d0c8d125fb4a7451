import { type Cause, type Derived, PARTS, type Part, type PartTally } from '../evidence/derived/findings.ts';
import type { Witness } from '../evidence/witness/tally.ts';
import { plural } from '../text.ts';

const PART_LABELS: Record<Part, string> = {
  plan: 'Policy and origin, from the plan',
  attempts: 'Number of attempts, from the policy',
  request: 'Request, from the task',
  proposal: 'Proposal, from the reply',
  outcome: 'Outcome where nothing ran',
  usage: 'Usage, from the reply',
  cost: 'Cost, from usage and price',
  replies: 'Each reply counts once',
};

const CAUSE_WORDS: Record<Cause, string> = {
  sealed: 'sealing withholds what it rests on',
  redacted: 'a secret was redacted',
  'needs-python': 'reading the reply took Python, which is not run here',
  'needs-git': 'git read the patch',
  agent: 'an agent left it in its copy of the project',
  'no-plan': 'the plan is not at hand',
  'no-first-run': 'the run that it follows is not at hand',
  'other-price': "the call had another price than the plan's",
  'other-address': "the provider was at another address than the plan's",
  'uncounted-answers': 'the plan does not say how many answers were recorded',
  fault: 'the runner reports a fault or a stop of its own',
  'same-bytes': 'two calls have the same reply, byte for byte, as from a cache or a copy',
  newer: 'this version does not know its prompt or provider',
};

export interface PartRow {
  part: Part;
  label: string;
  answer: PartTally['answer'];
  /** The counts, and why anything was not derived. */
  detail: string;
}

export function toPartRows(derived: Derived): PartRow[] {
  return PARTS.flatMap((part) => {
    const tally = derived[part];
    return tally ? { part, label: PART_LABELS[part], answer: tally.answer, detail: describeTally(tally) } : [];
  });
}

function describeTally({ agreed, contradicted, notDerived }: PartTally): string {
  const causes = Object.entries(notDerived).map(
    ([cause, count]) => `${count} not derived: ${CAUSE_WORDS[cause as Cause]}`,
  );
  const counts = [contradicted > 0 && `${contradicted} contradicted`, agreed > 0 && `${agreed} derived`, ...causes];
  return `${counts.filter(Boolean).join('; ')}.`;
}

export function describeOtherModel(asked: string, answered: string): string {
  return `${asked} was asked for, and the server answered as ${answered}`;
}

export function describeWitness({ isPublisher, agrees, differs, inconclusive, sealed, disputed }: Witness): string {
  const some = `${disputed.slice(0, 5).join(', ')}${differs > 5 ? ', …' : ''}`;
  const results = [
    differs > 0 && `disagrees on ${plural(differs, 'run')} (${some})`,
    inconclusive > 0 && `is inconclusive on ${plural(inconclusive, 'run')}`,
    agrees > 0 && `agrees on ${plural(agrees, 'run')}${sealed > 0 ? ` (on the public checks only of ${sealed})` : ''}`,
  ];
  return `${isPublisher ? "The publisher's own replay, which is not independent," : 'Its replay'} ${results.filter(Boolean).join(', ')}.`;
}
