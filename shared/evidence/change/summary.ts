import type { Change, ChangeSummary } from '../../formats/change.ts';

export function summarizeChange(change: Change): ChangeSummary {
  const { id, repository, title, author, base, head, finishedAt, findings, checks, analysis } = change;
  return {
    id,
    repository,
    title,
    author,
    base,
    head,
    finishedAt,
    outcome: findings.outcome,
    reason: findings.reason,
    passed: checks.filter(({ status }) => status === 'passed').length,
    total: checks.length,
    fixed: findings.fixed.length,
    regressed: findings.regressed.length,
    ...(analysis && {
      unchecked: analysis.changes.filter(({ status }) => status === 'untested' || status === 'not-run').length,
      differences: analysis.changes.filter(({ difference }) => difference).length,
    }),
  };
}
