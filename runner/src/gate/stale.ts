import type { SuiteTry } from '../../../shared/formats/suite.ts';
import { isGood, type ReportedTest, testsOf } from '../../../shared/judge/suite/tries.ts';

/** Whether the head's try casts doubt on the base's cached one. */
export function isStale(cached: SuiteTry, head: SuiteTry | undefined, hasImage: boolean): boolean {
  if (!head) return !hasImage;
  return hasImage ? skipsOtherwise(head, cached) : !bearsOut(head, cached);
}

/** A skip can depend on the date, and no rerun asks the base about one. */
function skipsOtherwise(head: SuiteTry, cached: SuiteTry): boolean {
  const before = testsOf(cached);
  const isSkipped = (test?: ReportedTest): boolean => test?.status === 'skipped' || test?.status === 'xfailed';
  return [...testsOf(head).values()].some(
    (test) => before.has(test.id) && isSkipped(test) !== isSkipped(before.get(test.id)),
  );
}

/**
 * Without an image, the machine may have changed since the base was cached. The cached try stands only where the head
 * gives the same results, but for failures of known tests, which are tried again on the base.
 */
function bearsOut(head: SuiteTry, cached: SuiteTry): boolean {
  const [now, before] = [testsOf(head), testsOf(cached)];
  const failsUnknown = [...now.values()].some(({ id, status }) => status === 'failed' && !isGood(before.get(id)));
  const isAlike = [...before.values()].every(({ id, status }) =>
    [status, 'failed'].includes(now.get(id)?.status ?? ''),
  );
  return head.finished && cached.finished && isAlike && !failsUnknown;
}
