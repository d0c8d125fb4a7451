import { type Invocation, startPatchdesk } from './cli.ts';

/** Starts a command that serves the viewer on a free port, and waits for the JSON in which it gives its address. */
export async function startServing(args: string[], invocation: Invocation = {}) {
  const { child, output, ended } = startPatchdesk([...args, '--json'], {
    ...invocation,
    env: { PORT: '0', ...invocation.env },
  });
  const printed = new Promise((resolve) =>
    child.stdout.on('data', () => output.stdout.endsWith('\n}\n') && resolve(null)),
  );
  const early = await Promise.race([printed, ended]);
  if (early) throw new Error(`The server ended: ${output.stderr}`);
  const stop = () => {
    child.kill('SIGINT');
    return ended;
  };
  return { ...JSON.parse(output.stdout), stop, child };
}
