import { isDeepStrictEqual } from 'node:util';
import type { EnvironmentSpec } from '../../../shared/formats/suite.ts';
import { InputError } from '../system/errors.ts';
import type { Snapshot } from '../system/repository.ts';
import { declaresDependencies } from './dependencies.ts';
import { fingerprintOf } from './fingerprint/fingerprint.ts';
import { proposeEnvironment } from './propose.ts';

/** Beside the manifests, these have a say in which image and which steps are proposed. */
const SHAPES_PROPOSAL =
  /(^|\/)(tox\.(ini|toml)|pytest\.ini|noxfile\.py|hatch\.toml|\.(python|node)-version|\.nvmrc|\.github\/workflows\/[^/]+)$/;

/** The files by whose change something else would be installed. */
export async function changedDependencies(before: Snapshot, after: Snapshot, spec: EnvironmentSpec): Promise<string[]> {
  const next = await environmentAfter(before, after, spec);
  const commands = [...(spec.install ?? []), ...(next.install ?? [])];
  const [old, now] = await Promise.all([fingerprintOf(before, commands), fingerprintOf(after, commands)]);
  const files = differing(old, now);
  return files.length > 0 || isDeepStrictEqual(next, spec) ? files : proposalFilesChanged(before, after);
}

/** Steps that were proposed from one tree may name its packages. Another tree then gets those proposed from it. */
export async function environmentAfter(
  before: Snapshot,
  after: Snapshot,
  spec: EnvironmentSpec,
): Promise<EnvironmentSpec> {
  const { install = [] } = spec;
  if (install.length === 0 || proposalFilesChanged(before, after).length === 0) return spec;
  for (const toolchain of ['python', 'node', 'go', 'cargo', 'maven'] as const) {
    const [old, now] = await Promise.all(
      [before, after].map((tree) => proposeEnvironment(tree, toolchain).catch(ifUnreadable)),
    );
    const count = old?.install?.length ?? 0;
    if (!old || !now || !isDeepStrictEqual(install.slice(0, count), old.install)) continue;
    const base = spec.base === old.base ? now.base : spec.base;
    const steps = [...(now.install ?? []), ...install.slice(count)];
    return base === spec.base && isDeepStrictEqual(steps, install) ? spec : { ...(base && { base }), install: steps };
  }
  return spec;
}

function ifUnreadable(error: unknown): undefined {
  if (!(error instanceof InputError)) throw error;
}

function proposalFilesChanged(before: Snapshot, after: Snapshot): string[] {
  const ids = ({ entries }: Snapshot): Map<string, string> => new Map(entries.map(({ path, id }) => [path, id]));
  return differing(ids(before), ids(after)).filter((path) => declaresDependencies(path) || SHAPES_PROPOSAL.test(path));
}

function differing(old: Map<string, string>, now: Map<string, string>): string[] {
  return [...new Set([...old.keys(), ...now.keys()])].filter((path) => old.get(path) !== now.get(path));
}
