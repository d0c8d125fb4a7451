import type Docker from 'dockerode';
import { HARNESS_ENV } from '../harness.ts';
import { bootProgram, type Preload, SUPERVISOR_ENV } from '../supervisor/settings.ts';
import type { Image } from './images.ts';

/** Every container carries this label. Its value tells one runner's containers from another's. */
export const LABEL = 'patchdesk.runner';

const MEGABYTE = 1024 * 1024;
/** Room for the supervisor and for full temporary folders, so that a check meets its own limit first. */
const OVERHEAD_MB = 192;
const MOST_PROCESSES = 64;
const NOBODY = '65534:65534';
const SCRATCH = 'rw,nosuid,nodev,noexec,mode=1777,size=48m,nr_inodes=8192';

/** What a check needs of its container. Checks that agree on it may follow each other in one. */
export interface ContainerSpec {
  image: Image;
  preload: Preload;
  megabytes: number;
}

export function containerOptions({ image, megabytes }: ContainerSpec, owner: string): Docker.ContainerCreateOptions {
  const memory = (megabytes + OVERHEAD_MB) * MEGABYTE;
  // A volume would be a writable place that nothing cleans.
  const covered = Object.fromEntries(image.volumes.map((path) => [path, 'ro,size=4k']));
  return {
    Image: image.id,
    Entrypoint: ['python3', '-c', bootProgram()],
    Cmd: [],
    Env: Object.entries({ ...HARNESS_ENV, ...SUPERVISOR_ENV }).map(([name, value]) => `${name}=${value}`),
    User: NOBODY,
    Hostname: 'sandbox',
    WorkingDir: '/',
    Labels: { [LABEL]: owner },
    Healthcheck: { Test: ['NONE'] },
    // Standard input closes when the runner's connection does, and the supervisor then ends.
    OpenStdin: true,
    StdinOnce: true,
    AttachStdin: true,
    AttachStdout: true,
    AttachStderr: true,
    HostConfig: {
      AutoRemove: true,
      Init: false,
      NetworkMode: 'none',
      IpcMode: 'private',
      ReadonlyRootfs: true,
      Tmpfs: { ...covered, '/tmp': SCRATCH, '/project': SCRATCH },
      ShmSize: 16 * MEGABYTE,
      CapDrop: ['ALL'],
      SecurityOpt: ['no-new-privileges'],
      Memory: memory,
      MemorySwap: memory,
      PidsLimit: MOST_PROCESSES,
      NanoCpus: 1e9,
      Ulimits: [{ Name: 'nofile', Soft: 1024, Hard: 1024 }],
      LogConfig: { Type: 'none', Config: {} },
    },
  };
}
