/** The session whose handoff is being edited. The editor has a slot of its own, so that it outlasts the menu that opened it. */
export class Editing {
  #sessionId: string | undefined
  readonly #listeners = new Set<() => void>()

  readonly get = (): string | undefined => this.#sessionId

  readonly subscribe = (listener: () => void): (() => void) => {
    this.#listeners.add(listener)
    return () => this.#listeners.delete(listener)
  }

  set(sessionId: string | undefined): void {
    this.#sessionId = sessionId
    for (const listener of this.#listeners) listener()
  }
}
