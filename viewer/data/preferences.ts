type Name = 'theme' | 'shortcuts' | 'token' | 'pins-changed' | 'reviews-changed';

const unsaved = new Map<Name, string>();

// These are needed before the first paint, so they live in localStorage. Using it throws where storage is blocked.
export function preference(name: Name): string | null {
  try {
    return unsaved.get(name) ?? localStorage.getItem(`patchdesk-${name}`);
  } catch {
    return null;
  }
}

export function prefer(name: Name, value: string): void {
  try {
    localStorage.setItem(`patchdesk-${name}`, value);
  } catch {
    unsaved.set(name, value);
  }
}

export function applyTheme(): void {
  document.documentElement.dataset.theme = preference('theme') ?? '';
}

export function switchTheme(): void {
  const system = matchMedia('(prefers-color-scheme: dark)').matches ? 'dark' : 'light';
  prefer('theme', (preference('theme') ?? system) === 'dark' ? 'light' : 'dark');
  applyTheme();
}
