import type Docker from 'dockerode';

/** As root it asks for a million of each by default, which fails where root may not raise its own limits. */
const ROOT_ULIMITS: Docker.Ulimit[] = [
  { Name: 'nproc', Soft: 32_768, Hard: 32_768 },
  { Name: 'nofile', Soft: 16_384, Hard: 16_384 },
];

/** It makes these writable under a read-only root, where one check could leave files for the next. */
const CLOSED = { '/run': 'mode=755,size=64k', '/var/tmp': 'ro,size=4k' };

/** Asks Podman for the container that Docker makes from these settings. */
export function forPodman(host: Docker.HostConfig, isRootless: boolean): Docker.HostConfig {
  const ulimits = [...(isRootless ? [] : ROOT_ULIMITS), ...(host.Ulimits ?? [])];
  const folders = Object.entries({ ...(host.ReadonlyRootfs && CLOSED), ...host.Tmpfs });
  return {
    ...host,
    Ulimits: [...new Map(ulimits.map((ulimit) => [ulimit.Name, ulimit])).values()],
    // It would otherwise fill each one with what the image has there.
    Tmpfs: Object.fromEntries(folders.map(([path, options]) => [path, `${options},notmpcopyup`])),
  };
}
