/** Ends the reading of an answer early. `readProposal` turns it into an ordinary outcome. */
export class Rejection extends Error {
  constructor(
    readonly reason:
      | 'no-code'
      | 'unclosed-fence'
      | 'ambiguous'
      | 'bad-diff'
      | 'elided'
      | 'not-editable'
      | 'too-large'
      | 'bad-syntax'
      | 'signature-changed'
      | 'does-not-apply'
      | 'empty-patch'
      | 'link-outside'
      | 'unsupported-change',
    detail: string,
  ) {
    super(detail);
  }
}
