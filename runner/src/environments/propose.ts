import type { EnvironmentSpec } from '../../../shared/formats/suite.ts';
import type { Snapshot } from '../system/repository.ts';
import { proposeCargo } from './cargo.ts';
import { proposeGo } from './go.ts';
import { proposeMaven } from './maven.ts';
import { proposeNode } from './node.ts';
import { proposePython } from './python/propose.ts';

const TOOLCHAINS = {
  python: proposePython,
  node: proposeNode,
  go: proposeGo,
  cargo: proposeCargo,
  maven: proposeMaven,
};
export type Toolchain = keyof typeof TOOLCHAINS;

/** The image and the install steps that a project's own files suggest, if it uses this toolchain. */
export function proposeEnvironment(project: Snapshot, toolchain: Toolchain): Promise<EnvironmentSpec | undefined> {
  return TOOLCHAINS[toolchain](project);
}
