import type { Terms } from '../formats/task.ts';
import { plural } from '../text.ts';

/** What a result of a converted task must say, so that its pass is not read as a pass of the project's tests. */
export function describeConverted({ converted }: Pick<Terms, 'converted'>): string | undefined {
  if (!converted) return undefined;
  const { tests, represented, partly, inheriting } = converted;
  const inPart = partly > 0 ? `, ${partly} of them only in part` : '';
  const more = inheriting > 0 ? ', and none that a class inherits' : '';
  return `The checks represent ${represented} of the ${plural(tests, 'test')} given to init${inPart}${more}.`;
}
