/** What verification derives again from recorded bytes, beyond the verdicts of checks. */
export const PARTS = ['plan', 'attempts', 'request', 'proposal', 'outcome', 'usage', 'cost', 'replies'] as const;
export type Part = (typeof PARTS)[number];

/** Why a part could not be derived. */
export type Cause =
  | 'sealed'
  | 'redacted'
  | 'needs-python'
  | 'needs-git'
  | 'agent'
  | 'no-plan'
  | 'no-first-run'
  | 'other-price'
  | 'other-address'
  | 'uncounted-answers'
  | 'fault'
  | 'same-bytes'
  | 'newer';

/** A contradiction's `detail` is a sentence. It can quote the evidence. */
export type Finding =
  | { part: Part; answer: 'yes' }
  | { part: Part; answer: 'no'; detail: string }
  | { part: Part; answer: 'not derived'; cause: Cause };

/** One part, over all the places where it occurs. `answer` is `yes` only when every one of them was derived. */
export interface PartTally {
  answer: Finding['answer'];
  agreed: number;
  contradicted: number;
  notDerived: Partial<Record<Cause, number>>;
}

/** A part that the evidence does not have, such as the request of an imported answer, is absent. */
export type Derived = Partial<Record<Part, PartTally>>;

export const agreed = (part: Part): Finding => ({ part, answer: 'yes' });
export const contradicted = (part: Part, detail: string): Finding => ({ part, answer: 'no', detail });
export const notDerived = (part: Part, cause: Cause): Finding => ({ part, answer: 'not derived', cause });

export function addFindings(derived: Derived, findings: Finding[]): Derived {
  for (const finding of findings) {
    const tally = derived[finding.part] ?? { answer: 'yes', agreed: 0, contradicted: 0, notDerived: {} };
    derived[finding.part] = tally;
    if (finding.answer === 'yes') tally.agreed++;
    else if (finding.answer === 'no') tally.contradicted++;
    else tally.notDerived[finding.cause] = (tally.notDerived[finding.cause] ?? 0) + 1;
    if (tally.answer !== 'no' && finding.answer !== 'yes') tally.answer = finding.answer;
  }
  return derived;
}
