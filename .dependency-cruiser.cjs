// The layers of docs/architecture.md. Each list runs from the bottom up, and a folder imports only those before it.
const LAYERS = {
  shared: ['formats', 'judge', 'derive', 'evidence', 'present'],
  'runner/src': [
    'system',
    'environments',
    'sandbox',
    'runners',
    'tasks',
    'suites',
    'analysis',
    'gate',
    'checking',
    'authoring',
    'publish',
    'integrations',
    'journal',
    'metering',
    'repairers',
    'campaign',
    'server',
    'cli',
  ],
  viewer: ['data', 'ui', 'pages', 'shell'],
};

// What only stored runs and `--prompt 1` need, each with the one module that chooses between its versions.
const FROZEN = {
  'reader-1/': 'readers',
  'prompt-1/': 'request',
  'response/rules-1[.]ts$': 'delivery',
};

const rule = (name, from, to) => ({ name, severity: 'error', from, to });

const layerRules = Object.entries(LAYERS).flatMap(([root, folders]) => [
  ...folders
    .slice(0, -1)
    .map((folder, index) =>
      rule(
        'no-upward-import',
        { path: `^${root}/${folder}/` },
        { path: `^${root}/(${folders.slice(index + 1).join('|')})/` },
      ),
    ),
  rule('no-folder-outside-the-layers', {}, { path: `^${root}/(?!(${folders.join('|')})/).+/` }),
]);

const frozenRules = Object.entries(FROZEN).flatMap(([frozen, chooser]) => [
  rule(
    'frozen-code-has-one-importer',
    { pathNot: `^shared/derive/(${frozen}|${chooser}[.]ts$)` },
    { path: `^shared/derive/${frozen}` },
  ),
  rule(
    'frozen-code-is-a-leaf',
    { path: `^shared/derive/${frozen}` },
    { path: '^shared/derive/(reader-|prompt-|response/rules-)', pathNot: `^shared/derive/${frozen}` },
  ),
]);

module.exports = {
  forbidden: [
    ...layerRules,
    ...frozenRules,
    rule('no-upward-import', { path: '^shared/[^/]+$' }, { path: '^shared/(?!formats/).+/' }),
    rule('no-cycle', {}, { circular: true }),
    rule('no-unresolved-import', {}, { couldNotResolve: true, path: '^\\.' }),
    rule('shared-stands-alone', { path: '^shared/' }, { path: '^(runner|viewer)/|(^|node_modules/)(lit|idb)(/|$)' }),
    rule('runner-and-viewer-stay-apart', { path: '^runner/' }, { path: '^viewer/' }),
    rule('runner-and-viewer-stay-apart', { path: '^viewer/' }, { path: '^runner/' }),
    rule('no-node-in-the-browser', { path: '^(shared|viewer)/' }, { dependencyTypes: ['core'] }),
    rule(
      'only-cli-reads-flags',
      { path: '^runner/src/(?!cli/)' },
      { path: '^runner/src/cli/|(^|node_modules/)commander(/|$)' },
    ),
  ],
  options: { parser: 'swc', doNotFollow: { path: 'node_modules' } },
};
