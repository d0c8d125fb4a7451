/** The exit statuses of every command. */
export const Exit = { good: 0, finding: 1, badInput: 2, inconclusive: 3 } as const;

/** Bad input, or a refusal to start. The message names the file, the field and the way out. */
export class InputError extends Error {}

/** Work stopped early for a cause outside the user's input, such as a full disk. */
export class StoppedError extends Error {}

/** Returns the `code` of a system error, such as `ENOENT`. */
export function codeOf(error: unknown): string | undefined {
  const code = (error as { code?: unknown } | null)?.code;
  return typeof code === 'string' ? code : undefined;
}
