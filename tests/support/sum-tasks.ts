const check = (id: string, a: number, b: number, more = '') =>
  `[[checks]]\nid = "${id}"\ncovers = ["sum"]\ncall = "add(${a}, ${b})"\nreturns = "${a + b}"\n${more}`;

/** The files of `tasks/sum-N`: small tasks with three checks each. `a * b` passes only the check `twos`. */
export function sumTasks(count: number) {
  const files: Record<string, string> = {};
  for (let index = 0; index < count; index++) {
    files[`tasks/sum-${index}/task.toml`] = [
      `title = "Sum ${index} is wrong"\nrequest = "Make add return the sum."\neditable = ["sums.py"]`,
      'setup = "from sums import add"\n[requirements]\nsum = "Return a + b."',
      check('twos', 2, 2, 'public = true'),
      check('large', index + 10, 3),
      check('negative', -1, index + 1),
    ].join('\n');
    files[`tasks/sum-${index}/start/sums.py`] = sumSource('return a - b');
    files[`tasks/sum-${index}/reference/sums.py`] = sumSource('return a + b');
  }
  return files;
}

export const sumSource = (body: string) => `def add(a, b):\n    ${body}\n`;

export function answersFile(answers: { task: number; body: string; model?: string }[]) {
  const toLine = ({ task, body, model }: (typeof answers)[number]) =>
    JSON.stringify({ task: `sum-${task}`, source: sumSource(body), model });
  return answers.map(toLine).join('\n');
}
