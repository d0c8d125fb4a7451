import type { Command } from 'commander';
import type { ImageRequest } from '../../sandbox/docker/build.ts';
import { DEFAULT_IMAGE } from '../../sandbox/docker/engine.ts';
import { print, printJson } from '../output.ts';

export function register(program: Command): void {
  program
    .command('image')
    .description("build a Docker image with a task's packages")
    .requiredOption('--requirements <file>', "the packages, in pip's format")
    .option('--base <image>', `the image to build on (default: PATCHDESK_IMAGE, or ${DEFAULT_IMAGE})`)
    .option('--tag <name>', 'the name of the new image (default: patchdesk-python: and a digest of the inputs)')
    .option('--wheels', "fetch wheels with this machine's pip, even if the base has a pip of its own")
    .option('--json', 'print one JSON value')
    .addHelpText('after', '\nExample:\n  patchdesk image --requirements requirements.txt --tag shop-client:1')
    .action(build);
}

async function build({ json, ...request }: ImageRequest & { json?: boolean }): Promise<void> {
  const { buildImage } = await import('../../sandbox/docker/build.ts');
  const built = await buildImage({ ...request, base: request.base ?? (process.env.PATCHDESK_IMAGE || undefined) });
  if (json) return printJson(built);
  print(`Built ${built.image} on ${built.base}, with Python ${built.python}.`);
  print(`Use it with image = "${built.image}" in task.toml, or with --image ${built.image}.`);
}
