// A failed model request in the engine's terms. The engine says what it means.

import { asText, count } from './values.js'

/** @import { Context, Failure } from './dsh.js' */
/** @import { Refusal, RetryPolicy } from '../protocol/types.js' */

/**
 * @param {Failure} failure
 * @returns {Refusal}
 */
export function refusalOf({ code, message, status, providerRetryAfterMs }) {
  return {
    code: asText(code),
    message: asText(message),
    status: count(status) || undefined,
    retryAfterMs: count(providerRetryAfterMs) || undefined,
  }
}

/**
 * @param {Context} ctx
 * @param {string} provider
 * @returns {RetryPolicy | undefined}
 */
export function retryPolicyOf(ctx, provider) {
  const isKnown = ctx.llm.listProviders?.().some(({ id }) => id === provider)
  const policy = isKnown ? ctx.llm.providerRetryPolicy?.(provider) : undefined
  if (!policy) return undefined
  const delays = { initialDelayMs: count(policy.initialDelayMs), maxDelayMs: count(policy.maxDelayMs) }
  return policy.mode === 'always' ? delays : { ...delays, codes: policy.retryableCodes, maxRetries: policy.maxRetries }
}
