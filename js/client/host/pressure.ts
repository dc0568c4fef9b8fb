import type { Status } from '../../protocol/types.js'
import type { Pressure } from './types.js'

export interface Fullness {
  tokens: number
  window: number
  percent: number
}

/** How full the window is, worked out as the host's ring does it. The engine's count stands in while the ring has none. */
export function ringFullness(pressure: Pressure | undefined, status: Status | undefined): Fullness | undefined {
  return fullnessOf(pressure?.projectedTokens ?? pressure?.pressureTokens, pressure?.contextWindow) ?? fullnessOf(status?.tokens, status?.window)
}

export function fullnessOf(tokens: number | null | undefined, window: number | null | undefined): Fullness | undefined {
  return typeof tokens === 'number' && window ? { tokens, window, percent: Math.min(100, Math.round((tokens / window) * 100)) } : undefined
}
