import { existsSync, readFileSync } from 'node:fs';
import { expect, it } from 'vitest';

const ROOT = new URL('../../', import.meta.url);
const architecture = readFileSync(new URL('docs/architecture.md', ROOT), 'utf8');

it("names only files that exist, in the auditor's list and the rest of the architecture", () => {
  const paths = architecture.match(/(?<=`)(shared|runner|viewer)\/[^`]*/g) ?? [];
  expect(paths).toContain('shared/judge/');
  expect(paths.filter((path) => !existsSync(new URL(path, ROOT)))).toEqual([]);
});
