import { pythonSources } from '../../system/installation.ts';
import type { Snapshot } from '../../system/repository.ts';
import { FIND_PYTHON } from '../bytecode.ts';
import { quote } from '../command.ts';
import { pretendedVersion } from '../dependencies.ts';
import type { Environment } from '../environment.ts';
import { type PythonBuild, pythonBuildOf } from './python-build.ts';

/** Shell commands that build from a copy what its tests load. They need no network. */
export interface Rebuild {
  commands: string[];
  /** Whether they leave the project's metadata in a folder that must come first on Python's path. */
  hasOverlay?: boolean;
}

/** A command that runs one of the programs in runner/python/project. */
export async function pythonTool(name: string, job: object, tree: Snapshot): Promise<string> {
  const variables = Object.entries(await pretendedVersion(tree)).map((pair) => `${pair.join('=')} `);
  const source = pythonSources('project')[`${name}.py`] ?? '';
  // With -c, Python would look for the standard library's modules in the project first.
  const program = `import sys; sys.path[:] = filter(None, sys.path)\n${source}`;
  return `${FIND_PYTHON.trim()}\n${variables.join('')}$python -c ${quote(program)} ${quote(JSON.stringify(job))}`;
}

export function trackedExtensions({ entries }: Snapshot): string[] {
  return entries.map(({ path }) => path).filter((path) => /\.(so|pyd)$/.test(path));
}

/**
 * For a Python that someone else has set up: the user's, or a ready image's. `held` is the build that the copy has
 * already, or on the host the one that the user's packages are taken to come from.
 */
export async function rebuildBeside(tree: Snapshot, held: PythonBuild | undefined, isFresh: boolean): Promise<Rebuild> {
  const build = await pythonBuildOf(tree);
  if (!build || (!isFresh && build.whole === held?.whole)) return { commands: [] };
  const compiles = build.extensions !== undefined && (isFresh || build.extensions !== held?.extensions);
  if (!compiles && !build.declared.name) return { commands: [] };
  const job = {
    ...build.declared,
    compiles,
    computes: build.computed !== held?.computed,
    tracked: trackedExtensions(tree),
  };
  return { commands: [await pythonTool('beside', job, tree)], hasOverlay: true };
}

export function toScript(commands: string[]): string {
  return commands.map((command) => `sh -c ${quote(command)}`).join(' && ');
}

/** Runs the rebuild before the command. A tree that does not build ends the command, so it can never pass. */
export function withRebuild(environment: Environment, { commands, hasOverlay }: Rebuild): Environment {
  if (commands.length === 0) return environment;
  const [overlay, unable] = [`${environment.scratch}/overlay`, `${environment.scratch}/unable`];
  const prefix = [
    // What the runner adds for its reporter is not for a build.
    `(unset NODE_OPTIONS PATCHDESK_CHANNEL; export PATCHDESK_OVERLAY=${quote(overlay)} PATCHDESK_UNABLE=${quote(unable)}`,
    `${toScript(commands)}) || { echo 'The project does not build, so no test was run.' >&2; exit 1; }`,
    ...(hasOverlay
      ? [
          `[ ! -d ${quote(overlay)} ] || export PATH=${quote(overlay)}/bin:"$PATH" PYTHONPATH=${quote(overlay)}"\${PYTHONPATH:+:$PYTHONPATH}"`,
        ]
      : []),
  ];
  return {
    ...environment,
    async execute(command, options) {
      const collect = [...(options.collect ?? []), unable];
      const result = await environment.execute([...prefix, command].join('\n'), { ...options, collect });
      const lack = result.files.get(unable);
      // A missing tool is not the fault of the tree under test.
      return lack
        ? { ...result, end: { kind: 'fault', fault: 'harness', detail: `${Buffer.from(lack)}`.slice(0, 500) } }
        : result;
    },
  };
}
