/** Packages that the runner's build holds. Every command needs them, and as 150 small files they would load slowly. */
export const BUNDLED = ['@exodus/bytes', '@rgrove/parse-xml', 'diff', 'ignore', 'semver', 'smol-toml', 'zod'];
