import { Option } from 'commander';

/** Has no default of its own, since `workspaceAt` supplies it. */
export function evidenceOption(): Option {
  return new Option('--evidence <dir>', 'the evidence folder (default: evidence)');
}
