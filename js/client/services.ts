// What components get from the plugin's entry, through React context.
import { createContext, useCallback, useContext, useSyncExternalStore } from 'react'
import type { Feed, View } from './feed.js'
import type { Run } from './host/commands.js'
import type { Ask } from './host/queries.js'
import type { Key } from './strings/en.js'

export type Translate = (key: Key, params?: Record<string, string | number>) => string

export interface Services {
  t: Translate
  ask: Ask
  run: Run
  feed: Feed
  /** Shows a session, and says whether it could. */
  open: (sessionId: string) => Promise<boolean>
}

export const ServicesContext = createContext<Services | undefined>(undefined)

export function useServices(): Services {
  const services = useContext(ServicesContext)
  if (!services) throw new Error('context-keeper: a component was rendered outside its slot')
  return services
}

/** The engine's live view of a session. */
export function useView(sessionId: string, { detail }: { detail: boolean }): View {
  const { feed } = useServices()
  const subscribe = useCallback((listener: () => void) => feed.subscribe({ sessionId, detail }, listener), [feed, sessionId, detail])
  return useSyncExternalStore(subscribe, () => feed.view(sessionId))
}
