// What the host knows of a model's prices. No service of its tells them, so this reads its adapters, and changes nothing.

import { unwrapped } from './access.js'
import { asList, count } from './values.js'

/** @import { Context } from './dsh.js' */
/** @import { Listing, Rates, Route } from '../protocol/types.js' */

/**
 * The adapter for other providers, whose models come from pi-ai's catalog.
 * @typedef {object} CatalogAdapter
 * @property {() => { profiles: Map<string, { baseURL?: string }> }} current
 * @property {(snapshot: object, provider: string, model: string) => { cost?: Record<string, unknown> }} modelOf
 */

/**
 * DeepSeek's adapter, which has no prices. The older line keeps its options under `config`.
 * @typedef {Partial<Record<'dependencies' | 'config', { options?(): { baseURL: string } }>>} DeepSeekAdapter
 */

/** @typedef {{ adapters?: Map<string, { adapter: CatalogAdapter | DeepSeekAdapter }> }} Registry */

const DEEPSEEK_HOST = 'api.deepseek.com'

/**
 * @param {Context} ctx
 * @param {Route} route
 * @returns {Listing | undefined} `undefined` if the host has no such route, or keeps it in a way that we do not know.
 */
export function listingOf(ctx, route) {
  try {
    const adapter = /** @type {Registry} */ (unwrapped(ctx.llm)).adapters?.get(route.provider)?.adapter
    if (!adapter) return undefined
    return 'modelOf' in adapter ? catalogListing(adapter, route) : deepSeekListing(adapter)
  } catch {
    return undefined
  }
}

/**
 * @param {CatalogAdapter} adapter
 * @param {Route} route
 * @returns {Listing}
 */
function catalogListing(adapter, { provider, model }) {
  const snapshot = adapter.current()
  const { cost = {} } = adapter.modelOf(snapshot, provider, model)
  return {
    tiers: [cost, ...asList(cost.tiers)].map(neutralRates),
    redirected: Boolean(snapshot.profiles.get(provider)?.baseURL),
  }
}

/**
 * @param {DeepSeekAdapter} adapter
 * @returns {Listing | undefined}
 */
function deepSeekListing(adapter) {
  const address = (adapter.dependencies ?? adapter.config)?.options?.().baseURL
  return address ? { tiers: [], redirected: new URL(address).hostname !== DEEPSEEK_HOST } : undefined
}

/**
 * @param {Record<string, unknown>} cost
 * @returns {Rates}
 */
function neutralRates({ inputTokensAbove, cacheRead, input, cacheWrite, output }) {
  return {
    above: count(inputTokensAbove),
    hit: price(cacheRead),
    miss: price(input),
    write: price(cacheWrite),
    output: price(output),
  }
}

/** @param {unknown} value */
function price(value) {
  return Number.isFinite(value) ? Math.max(0, Number(value)) : 0
}
