export const WORKERS = 2;

export interface Settings {
  /** How many of HumanEval's programs to check. */
  programs: number;
  /** The size of the large campaign. The small one is a tenth of it. */
  runs: number;
  /** How often to repeat a short measurement. The median counts. */
  rounds: number;
  /** Also measure Inspect AI, which takes about a minute. */
  inspect?: boolean;
  /** The Docker image, or why there is none. */
  docker: { image: string } | { missing: string };
}
