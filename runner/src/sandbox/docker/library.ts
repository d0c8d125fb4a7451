import { createRequire, Module } from 'node:module';
import type Docker from 'dockerode';

/**
 * Each of these files exports one function: for an engine behind SSH, and for BuildKit. Their dependencies take 0.15 s
 * to load, which every verdict would pay. They are no public part of their packages, so package.json pins the versions.
 */
const SELDOM_CALLED = ['docker-modem/lib/ssh.js', 'dockerode/lib/session.js'];

/** Loads dockerode, and leaves two of its files until they are called. */
export function loadDockerode(): typeof Docker {
  const require = createRequire(import.meta.url);
  const waiting = SELDOM_CALLED.map((name) => require.resolve(name)).filter((path) => !require.cache[path]);
  for (const path of waiting) {
    const exports = (...args: unknown[]): unknown => require(path)(...args);
    require.cache[path] = Object.assign(new Module(path), { exports, loaded: true });
  }
  try {
    return require('dockerode');
  } finally {
    for (const path of waiting) delete require.cache[path];
  }
}
