import { posix } from 'node:path';
import type { EnvironmentSpec } from '../../../shared/formats/suite.ts';
import type { Snapshot } from '../system/repository.ts';
import { quote } from './command.ts';
import { textIn } from './dependencies.ts';

/** Go builds what older versions built. A later one is named, as a machine's `golang:1` may be from before it. */
const KNOWN_MINOR = 26;

/** The patterns for all of a project's packages: its module's, or those of each module in its workspace. */
export async function goPackagesOf(project: Snapshot): Promise<string | undefined> {
  const work = (await textIn(project, 'go.work'))?.replace(/\/\/.*/g, '') ?? '';
  const used = [...work.matchAll(/^use\s*(?:\(([^)]*)\)|(.+))/gm)].flatMap(
    ([, list, one]) => (list ?? one)?.match(/[^\s"]+/g) ?? [],
  );
  if (used.length > 0) return used.map((folder) => quote(`./${posix.join(folder, '...')}`)).join(' ');
  return project.entries.some(({ path }) => path === 'go.mod') ? './...' : undefined;
}

export async function proposeGo(start: Snapshot): Promise<EnvironmentSpec | undefined> {
  const packages = await goPackagesOf(start);
  if (!packages) return undefined;
  const text = (await textIn(start, 'go.work')) ?? (await textIn(start, 'go.mod')) ?? '';
  const minor = Number(/^go 1\.(\d+)/m.exec(text)?.[1] ?? 0);
  const isVendored = start.entries.some(({ path }) => path === 'vendor/modules.txt');
  // Building the tests, without running any, warms Go's build cache, which goes by content.
  const warm = `go test -exec true ${packages} || true`;
  return {
    base: minor > KNOWN_MINOR ? `golang:1.${minor}` : 'golang:1',
    install: isVendored ? [warm] : ['go mod download', warm],
  };
}
