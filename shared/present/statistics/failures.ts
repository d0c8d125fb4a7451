import type { CheckReason } from '../../formats/result.ts';
import type { Run } from '../../formats/run.ts';

/** One way of failing one check. */
export interface FailureGroup {
  /** `null` gathers the failures without a fingerprint: sealed checks, and a suite's tests. */
  fingerprint: string | null;
  task: string;
  contract: string;
  check: string;
  reason: CheckReason;
  attempts: number;
  /** The starting code fails in the same way, so the repair left this fault as it was. */
  inherited: boolean;
  /** The id of the first run that shows it. */
  example: string;
}

/** Groups failed checks by fingerprint. It takes runs one at a time, so that a campaign need not fit in memory. */
export class FailureGroups {
  private readonly groups = new Map<string, FailureGroup>();

  add({ id: example, task: { id: task, contract }, start, attempts }: Run): void {
    const atStart = new Set(start?.results.flatMap(({ fingerprint }) => fingerprint ?? []));
    const results = attempts.flatMap(({ execution }) => execution?.results ?? []);
    for (const { id: check, status, reason, fingerprint = null } of results) {
      if (status !== 'failed') continue;
      const key = JSON.stringify([task, contract, check, reason, fingerprint]);
      const inherited = fingerprint !== null && atStart.has(fingerprint);
      const group = this.groups.get(key) ?? {
        fingerprint,
        task,
        contract,
        check,
        reason,
        attempts: 0,
        inherited,
        example,
      };
      group.attempts += 1;
      this.groups.set(key, group);
    }
  }

  /** The most frequent first. */
  list(): FailureGroup[] {
    return [...this.groups.values()].sort((a, b) => b.attempts - a.attempts);
  }
}
