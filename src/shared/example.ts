/** Where the built-in example opens: on an edit that follows a failed test and precedes a rewound branch. */
export const EXAMPLE_START = { history: '5e1f0c2a-7b3d-4e68-9a41-c8d2f6b07e15', node: '95418bdd' } as const
