// The `newWindows` service, through which other plugins read a session's notes and its chain of windows.

/** @param {import('../bridge.js').Bridge} bridge */
export function newWindowsService(bridge) {
  const notes = (/** @type {string} */ session) => bridge.call('notes', { session })
  const windows = (/** @type {string} */ session) => bridge.call('windows', { session })
  return {
    notesStore: {
      list: notes,
      get: async (/** @type {string} */ session, /** @type {string} */ id) =>
        (await notes(session)).find(note => note.id === id),
    },
    windowChain: {
      list: windows,
      current: async (/** @type {string} */ session) => (await windows(session)).at(-1),
    },
    engine: {
      rollover: (/** @type {string} */ session, goal = '') => bridge.call('rollover', { session, goal }),
    },
  }
}
