/** Something the user can mend. It is printed as one line, with no stack. */
export class InputError extends Error {}
