/** How an instance's tests are run. */
export interface Plan {
  command: string;
  /** Absent for Python. */
  runner?: string;
  /** Steps to run once on the instance's image. */
  install: string[];
  /** Runs any one file of the whole suite. */
  whole?: { command: string; files: string[] };
}
