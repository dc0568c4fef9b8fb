import type { Status } from '../../protocol/views.js'
import type { Pressure } from './types.js'

/** How full the window is, worked out as the host's ring does it. The engine's count stands in while the ring has none. */
export function percentFull(pressure: Pressure | undefined, status: Status | undefined): number | undefined {
  return percentOf(pressure?.projectedTokens ?? pressure?.pressureTokens, pressure?.contextWindow) ?? percentOf(status?.tokens, status?.window)
}

export function percentOf(tokens: number | null | undefined, window: number | null | undefined): number | undefined {
  return typeof tokens === 'number' && window ? Math.min(100, Math.round((tokens / window) * 100)) : undefined
}
