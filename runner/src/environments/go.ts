import type { EnvironmentSpec } from '../../../shared/formats/suite.ts';
import type { Snapshot } from '../system/repository.ts';
import { textIn } from './dependencies.ts';

const OLDEST_MINOR = 22;

export async function proposeGo(start: Snapshot): Promise<EnvironmentSpec | undefined> {
  const text = await textIn(start, 'go.mod');
  if (text === undefined) return undefined;
  const minor = Math.max(OLDEST_MINOR, Number(/^go 1\.(\d+)/m.exec(text)?.[1] ?? 0));
  // Compiling the tests once, without running any, leaves Go's build cache warm.
  return { base: `golang:1.${minor}`, install: ['go mod download', "go test -run '^$' ./... || true"] };
}
