// Model requests, and what the host knows of a model.

import { randomUUID } from 'node:crypto'
import { KeeperError } from '../bridge.js'
import { loadedAgent, messageAt } from './access.js'
import { neutralUsage, pluginSource, textBlocks, textOf } from './messages.js'
import { count } from './values.js'

/** @import { Port } from '../bridge.js' */
/** @import { Block, Context, Session } from './dsh.js' */

/**
 * @param {Context} ctx
 * @param {import('./summary-failures.js').SummaryFailures} failures
 * @returns {Pick<Port, 'model' | 'offer' | 'complete'>}
 */
export function modelOperations(ctx, failures) {
  return {
    async model({ route }, signal) {
      const info = await ctx.llm.resolveModelInfo(route.provider, route.model, signal)
      return { window: count(info.context?.contextWindow) || null, maxTokens: count(info.defaultMaxTokens) || null }
    },

    async offer() {
      const providers = (ctx.llm.listProviders?.() ?? []).map(provider => provider.id)
      const listed = await Promise.all(providers.map(provider => ctx.llm.listModels?.(provider).catch(() => []) ?? []))
      const schemas = ctx.agents.list().flatMap(agent => ctx.tools.schemas(agent))
      return {
        providers,
        models: listed.flat().map(({ provider, id }) => ({ provider, model: id })),
        tools: [...new Set(schemas.map(tool => tool.name))].sort(),
      }
    },

    async complete({ session: id, route, maxTokens, through, prompt }, signal) {
      const { session } = loadedAgent(ctx, id)
      const span = through === null ? [] : spanThrough(session, through)
      const { messages, ...envelope } = through === null ? { messages: [] } : ownPrompt(session, span)
      const closing = {
        id: randomUUID(),
        role: 'user',
        content: textBlocks(prompt),
        source: pluginSource(session.header),
      }
      const request = {
        ...envelope,
        ...route,
        messages: [...messages, closing],
        maxTokens,
        sessionId: id,
        purpose: 'compaction',
        signal,
      }

      /** @type {Block[]} */
      const blocks = []
      let [finish, usage] = ['nothing', /** @type {ReturnType<typeof neutralUsage> | null} */ (null)]
      for await (const chunk of ctx.llm.stream(request)) {
        if (chunk.type === 'block-end' && chunk.block) blocks.push(chunk.block)
        if (chunk.usage) usage = neutralUsage(chunk.usage)
        if (chunk.type !== 'finish') continue
        const failure = chunk.reason?.failure
        signal.throwIfAborted()
        if (failure) throw await failures.errorOf(session, span, failure, signal)
        finish = String(chunk.reason?.kind)
      }
      return { text: textOf(blocks), finish, usage }
    },
  }
}

/**
 * The window up to one item.
 * @param {Session} session
 * @param {number} through
 */
function spanThrough(session, through) {
  const { nodes } = session.surface
  if (!nodes.includes(through)) throw new KeeperError('changed', 'The history changed before it was summarised.')
  return nodes.slice(0, nodes.indexOf(through) + 1)
}

/**
 * The start of the session's latest request, exactly as it was sent, so that the provider's cache serves it.
 * @param {Session} session
 * @param {number[]} span
 */
function ownPrompt(session, span) {
  const header = session.requestHeader()
  const envelope = {
    system: header?.system,
    tools: header?.tools,
    reasoningEffort: header?.config.reasoningEffort,
    toolHistory: session.toolHistory?.(),
  }
  return {
    ...Object.fromEntries(Object.entries(envelope).filter(([, value]) => value !== undefined)),
    messages: span.flatMap(seq => messageAt(session, seq) ?? []),
  }
}
