import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import * as z from 'zod';
import { messageOf } from '../../../../shared/text.ts';
import { InputError } from '../../system/errors.ts';
import { installedPath } from '../../system/installation.ts';

const run = promisify(execFile);

const PYTHONS = ['python3', 'python', 'py'];
const OLDEST_GLIBC_MINOR = 5;

/** What python/tools/platform_facts.py finds in an image. */
export const Platform = z.object({
  version: z.string().regex(/^3\.\d+\.\d+$/),
  machine: z.string().regex(/^\w+$/),
  glibcMinor: z.int().max(99).nullable(),
  packages: z.string(),
  standardLibrary: z.string(),
  lacks: z.array(z.string().regex(/^lib[\w+.]+$/)),
  hasPip: z.boolean(),
});
export type Platform = z.infer<typeof Platform>;

/** The wheel tags that the image can load, the newest first. */
function platformTags({ machine, glibcMinor }: Platform): string[] {
  if (glibcMinor === null) return [`musllinux_1_2_${machine}`, `musllinux_1_1_${machine}`];
  const minors = Array.from({ length: glibcMinor - OLDEST_GLIBC_MINOR + 1 }, (_, age) => glibcMinor - age);
  return [...minors.map((minor) => `manylinux_2_${minor}_${machine}`), `manylinux2014_${machine}`];
}

async function findPython(): Promise<string> {
  for (const python of PYTHONS) {
    if (await run(python, ['-m', 'pip', '--version']).catch(() => null)) return python;
  }
  throw new InputError(
    'The packages cannot be installed from inside the image, and this machine has no Python with pip to fetch them. ' +
      'Install Python 3, or choose a --base that has pip.',
  );
}

/** Unpacks wheels for the image into a folder. Only wheels are taken, so no package's code runs on this machine. */
export async function fetchWheels(requirements: string, platform: Platform, folder: string): Promise<void> {
  const python = await findPython();
  const pip = [installedPath('python', 'image', 'pip_for_image.py'), platform.version, platform.machine, 'install'];
  const quietly = ['--quiet', '--no-input', '--disable-pip-version-check', '--no-compile', '--no-user'];
  const forImage = ['--only-binary=:all:', '--implementation=cp', `--python-version=${platform.version}`];
  const tags = platformTags(platform).map((tag) => `--platform=${tag}`);
  try {
    const where = [`--target=${folder}`, `--requirement=${requirements}`];
    // Outside UTF-8 mode, pip reads a requirements file in the locale's encoding.
    await run(python, ['-X', 'utf8', ...pip, ...quietly, ...forImage, ...tags, ...where], {
      maxBuffer: 64 * 1024 * 1024,
    });
  } catch (error) {
    const said = ((error as { stderr?: string }).stderr || messageOf(error)).trim().split('\n').slice(-6).join('\n');
    throw new InputError(
      `${requirements}: pip could not fetch these packages for Python ${platform.version} on ${platform.machine}.\n` +
        `${said}\nCheck each name and version. A package that has no wheel needs a --base with pip and a network.`,
    );
  }
}
