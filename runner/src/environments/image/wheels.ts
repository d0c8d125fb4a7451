import { execFile } from 'node:child_process';
import { copyFileSync, existsSync, mkdirSync, readdirSync, readFileSync } from 'node:fs';
import { machine } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import * as z from 'zod';
import { messageOf } from '../../../../shared/text.ts';
import { InputError } from '../../system/errors.ts';
import { notify } from '../../system/events.ts';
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

/** Returns the wheel tags that the image can load, the newest first. */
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

/** Finds the host's copy of a system library, if the image's C library is at least as new as the host's. */
function findUsable(name: string, platform: Platform): string | undefined {
  const { header } = process.report.getReport() as { header: { glibcVersionRuntime?: string } };
  const ownMinor = Number(header.glibcVersionRuntime?.split('.')[1]);
  if (machine() !== platform.machine || !(ownMinor <= (platform.glibcMinor ?? 0))) return undefined;
  const folders = [`/usr/lib/${platform.machine}-linux-gnu`, '/usr/lib64', '/usr/lib'];
  return folders.map((folder) => join(folder, name)).find((path) => existsSync(path));
}

/**
 * Compiled wheels assume a few system libraries, and a minimal base may lack them. Copies those that the
 * packages name into a folder, and returns whether there were any.
 */
export function gatherLibraries(packages: string, platform: Platform, folder: string): boolean {
  const compiled = readdirSync(packages, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile() && /\.so(\.|$)/.test(entry.name))
    .map((entry) => join(entry.parentPath, entry.name));
  const needed = platform.lacks.filter((name) => compiled.some((path) => readFileSync(path).includes(`\0${name}\0`)));
  for (const name of needed) {
    const source = findUsable(name, platform);
    const remedy = source ? "This machine's copy goes into the image." : 'It will fail to import: use a fuller --base.';
    notify(`A package needs ${name}, which the base lacks. ${remedy}`);
    if (!source) continue;
    mkdirSync(folder, { recursive: true });
    copyFileSync(source, join(folder, name));
  }
  return existsSync(folder);
}
