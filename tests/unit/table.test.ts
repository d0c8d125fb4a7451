import { expect, test } from 'vitest';
import { formatTable } from '../../runner/src/cli/print/table.ts';

test('aligns columns by the width that a terminal shows', () => {
  const rows = ['task', '日本語', 'e\u0301'].map((name, index) => [name, index]);
  expect(formatTable(rows).split('\n')).toEqual(['task    0', '日本語  1', 'e\u0301       2']);
});
