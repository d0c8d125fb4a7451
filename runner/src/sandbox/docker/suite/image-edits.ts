import type Docker from 'dockerode';
import { messageOf } from '../../../../../shared/text.ts';
import { ROOT } from '../../../environments/image/layout.ts';
import { SandboxError } from '../../sandbox.ts';
import { obtainImage } from '../images.ts';
import { ShellContainer } from './container.ts';

const PATCH = '/tmp/patchdesk-edits.patch';

/**
 * SWE-bench's images hold their commit with some files edited, and may have committed that. An image that is further
 * from the commit serves other commits too, and what it holds may be the fix, so nothing is taken from it.
 */
const scriptFor = (commit: string): string => `
mkdir -p /tmp && cd ${ROOT} || exit
printf '[safe]\\ndirectory = *\\n' >"$HOME/.gitconfig"
git rev-list --first-parent -2 HEAD | grep -qx ${commit} && git -c core.fileMode=false diff --binary ${commit} >${PATCH}`;

/** The patch from `commit` to the project as an image holds it. It is empty for an image with no such project. */
export async function readImageEdits(docker: Docker, name: string, commit: string): Promise<Uint8Array> {
  const image = await obtainImage(docker, name);
  const container = await ShellContainer.start(docker, image, {
    NetworkMode: 'none',
    SecurityOpt: ['no-new-privileges'],
  });
  try {
    const status = await container.run(scriptFor(commit), { user: 0, env: { HOME: '/tmp' }, onOutput() {} });
    return (status === 0 && (await container.get(PATCH))) || new Uint8Array();
  } catch (error) {
    throw new SandboxError('sandbox-lost', `The project in the image ${name} could not be read: ${messageOf(error)}`);
  } finally {
    await container.remove();
  }
}
