// The part of the host's browser API that this plugin uses. What only one host line has is optional.
import type { ReactNode } from 'react'

export type Result<T> = { ok: true; value: T } | { ok: false; error: { message: string } }

export interface CommandResult {
  kind: 'success' | 'error'
  text?: string
}

export interface SessionRow {
  id: string
  displayTitle: string
  blank: boolean
  origin?: 'subagent'
  /** 0.2 */
  retainedBy?: { mainView?: number }
}

export interface SessionList {
  byId: Record<string, SessionRow | undefined>
  /** 0.1 */
  current?: string
}

/** What every slot gives its component. */
export interface RootProps {
  useSessions<T>(this: void, select: (list: SessionList) => T): T
}

/** What a slot inside a session adds. */
export interface SessionProps extends RootProps {
  sessionId: string
}

export interface SlotEntry {
  name: string
  id?: string
  key?: string
  order?: number
  label?: () => string
}

export type HostTranslate = (key: string, params?: Record<string, string | number>) => string

export interface Host {
  inject(services: string[], setUp: (host: Host) => void): unknown
  effect(setUp: () => () => void): unknown
  on(event: 'connection/reset', listener: () => void): unknown
  on(event: 'command/executed', listener: (sessionId: string, name: string, result: CommandResult) => void): unknown
  /** 0.2 */
  get(service: 'uiWorkspace'): { openSession(id: string): void } | undefined
  slots: {
    inject(name: string, register: () => unknown): unknown
    register<P>(entry: SlotEntry & { locale: string }, component: (props: P) => ReactNode): unknown
  }
  locale: {
    register(namespace: string, dictionaries: Record<string, Record<string, string>>): () => void
    subscribe?(listener: () => void): () => void
    bind(namespace: string): HostTranslate
  }
  connection: {
    rpc: { call(channel: string, endpoint: string, payload: unknown, signal?: AbortSignal): Promise<Result<unknown>> }
  }
  remote: {
    commands: {
      execute(
        sessionId: string,
        line: string,
        attachments: [],
      ): Promise<Result<{ commandId: string; result: CommandResult } | undefined>>
    }
  }
  sessions: {
    list: { getSnapshot(): SessionList; subscribe(listener: () => void): () => void }
    /** 0.1 */
    open?(id: string): void
  }
}
