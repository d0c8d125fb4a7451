import * as z from 'zod';

// zod compiles its parsers with `new Function` unless told not to, and the page's policy forbids that. It decides as
// each schema is made, so this module is imported before any that holds one.
z.config({ jitless: true });
