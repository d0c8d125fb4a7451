// Where things stand in a project's image, and whose they are.

export const ROOT = '/testbed';
export const SCRATCH = '/patchdesk-scratch';
export const HOME = '/home/patchdesk';
/** The user that runs a suite. */
export const NOBODY = 65534;
