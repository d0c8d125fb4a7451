import { hash } from 'node:crypto';
import { join } from 'node:path';
import { buildImage } from '../../runner/src/sandbox/docker/build.ts';
import { connect, DEFAULT_IMAGE, whyNoDocker } from '../../runner/src/sandbox/docker/engine.ts';
import { scratch } from './cli.ts';

export const BASE_IMAGE = process.env.PATCHDESK_IMAGE || DEFAULT_IMAGE;

const absence = await whyNoDocker(BASE_IMAGE);
if (absence) console.warn(`Skipping the tests that need Docker: ${absence}.`);

export const hasDocker = absence === null;

/** The variables of a command that finds no engine. */
export const NO_ENGINE = { DOCKER_HOST: `unix://${join(scratch(), 'absent.sock')}`, PATCHDESK_IMAGE: '' };

/** The base image with requests, httpx and pydantic. It is built once for each base, and stays in the engine. */
export async function clientImage() {
  const { Id } = await (await connect()).getImage(BASE_IMAGE).inspect();
  const packages = 'requests\nhttpx\npydantic\n';
  const tag = `patchdesk-test-clients:${hash('sha256', Id + packages).slice(0, 12)}`;
  if ((await whyNoDocker(tag)) !== null) {
    const requirements = join(scratch({ 'requirements.txt': packages }), 'requirements.txt');
    await buildImage({ requirements, base: BASE_IMAGE, tag });
  }
  return tag;
}
