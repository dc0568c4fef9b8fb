/** How full a window is, from 0 to 100, rounded as `/ctx` rounds it. */
export function percentOf({ tokens, window }: { tokens: number | null; window: number | null }): number | undefined {
  return tokens !== null && window ? Math.round((tokens / window) * 100) : undefined
}
