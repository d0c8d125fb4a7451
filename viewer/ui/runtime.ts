import type { Runtime } from '../../shared/formats/observation.ts';

export function runtimeWords({ sandbox, python, engine, image }: Runtime): string {
  return `${sandbox} (${[`Python ${python}`, engine, image].filter(Boolean).join(', ')})`;
}
