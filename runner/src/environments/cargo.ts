import type { EnvironmentSpec } from '../../../shared/formats/suite.ts';
import type { Snapshot } from '../system/repository.ts';
import { textIn } from './dependencies.ts';

/** The tests run as another user, with no network. Some crates hold files that only their owner may read. */
export const CARGO_OFFLINE = [`chmod -R a+rX "\${CARGO_HOME:-$HOME/.cargo}"`, 'export CARGO_NET_OFFLINE=true'];

/** By itself, `cargo test` leaves out the other members of a package's workspace. */
export async function cargoTestOf(project: Snapshot): Promise<string | undefined> {
  const manifest = await textIn(project, 'Cargo.toml');
  if (manifest === undefined) return undefined;
  const isWhole = /^\[workspace[\].]/m.test(manifest) && !/^\s*default-members\s*=/m.test(manifest);
  return isWhole ? 'cargo test --workspace' : 'cargo test';
}

/** The image's rustup follows a project's rust-toolchain.toml, and Cargo its lock file. */
export async function proposeCargo(start: Snapshot): Promise<EnvironmentSpec | undefined> {
  const command = await cargoTestOf(start);
  return command
    ? { base: 'rust:1', install: ['cargo fetch', `${command} --no-run || true`, ...CARGO_OFFLINE] }
    : undefined;
}
