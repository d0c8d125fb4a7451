import { ADVICE, ADVICE_2 } from '../derive/advice.ts';

const WAYS_OUT = [...Object.values(ADVICE), ...Object.values(ADVICE_2)].map(([, wayOut]) => ` ${wayOut}`);
/** How the runner's own limits and faults begin their advice. */
const ORDERS = / (Raise --max-|Resume with |Change it with |Before you resume,|Run (the task|its tasks) anew)[^.]*\./g;

/** A record's detail says what happened, and then what its operator can do about it. A reader gets only the first. */
export function withoutAdvice(detail: string): string;
export function withoutAdvice(detail: string | undefined): string | undefined;
export function withoutAdvice(detail: string | undefined): string | undefined {
  return detail && WAYS_OUT.reduce((text, wayOut) => text.replaceAll(wayOut, ''), detail).replace(ORDERS, '');
}
