// Scripted work that fills a window.

/** A test log with no repeated line, of about this many tokens. */
export function filler(name, tokens) {
  return Array.from(
    { length: Math.ceil(tokens / 14) },
    (_, line) => `${name} line ${String(line).padStart(4, '0')}: the ledger balances well ... ok`,
  ).join('\n')
}

export const bash = (command, result) => ({
  calls: [{ name: 'bash', arguments: { command, description: command }, result }],
})

export const read = (path, result) => ({ calls: [{ name: 'read', arguments: { file_path: path }, result }] })

export const note = (title, content) => ({
  calls: [{ name: 'note_action', arguments: { action: 'create', title, content } }],
})

/** Steps of four results of about 1,500 tokens each: too small to spill and not evictable, so that only a cut removes them. */
export function steps(name, count) {
  const check = number => bash(`check ${name}-${number}`, filler(`${name}-${number}`, 1500)).calls
  return Array.from({ length: count }, (_, step) => ({ calls: [0, 1, 2, 3].flatMap(call => check(4 * step + call)) }))
}
