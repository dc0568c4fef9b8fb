// Creating the session that a handoff goes to.

import { isDeepStrictEqual } from 'node:util'
import { KeeperError } from '../bridge.js'
import { loadedAgent, serviceFor } from './access.js'
import { explain } from './errors.js'
import { noticeMessage } from './messages.js'

/** @import { Port } from '../bridge.js' */
/** @import { Agent, CallConfig, Context } from './dsh.js' */
/** @import { Profile } from '../protocol/port.js' */

/**
 * @param {Context} ctx
 * @returns {Pick<Port, 'profile' | 'succeed'>}
 */
export function handoffOperations(ctx) {
  return {
    profile: async ({ session }) => profileOf(ctx, loadedAgent(ctx, session)),

    // This takes no signal: once begun, it is finished or undone.
    async succeed({ source, session: sessionId, profile, route, reasoningEffort, title, document }) {
      const { cwd } = loadedAgent(ctx, source).session.header
      const { agentPreset, permissionPreset, planMode } = profile
      // Through the root, or the new agent would be disposed with the plugin. With no seed, which would spoil a format-4 log.
      const handle = await (ctx.root.get('agents') ?? ctx.agents).create({
        sessionId,
        meta: { parentSession: source, ...(cwd && { cwd }), ...(agentPreset && { agentPreset }) },
        agentOptions: route,
        setup: async agentCtx => void (agentPreset && (await ctx.get('agentPresets')?.mount(agentCtx, agentPreset))),
      })
      const { agent } = handle
      try {
        if (permissionPreset) await ctx.get('permissionPresets')?.set(agent.session, permissionPreset)
        if (planMode) await serviceFor(ctx, agent, 'planMode')?.set(agent, true)
        if (!isDeepStrictEqual(profileOf(ctx, agent), profile)) {
          throw new KeeperError('refused', 'the new session did not get the same preset, permissions and mode, so it was not started.')
        }
        await selectModel(agent, { ...route, ...(reasoningEffort && { reasoningEffort }) })
        agent.followup(noticeMessage(document, agent.session.header))
      } catch (error) {
        await handle.dispose()
        throw error
      }
      const steps = [
        async () => ctx.get('sessionTitle')?.rename(agent.session, title),
        async () => ctx.get('workspaceRegistry')?.list().find(workspace => workspace.sessionIds.includes(source))?.attachSession(sessionId),
        async () => ctx.sessions.flush(agent.session),
      ]
      // The session is at work by now, so none of these failing makes the handoff a failure.
      for (const step of steps) await step().catch(error => ctx.logger.warn('%s', `After the handoff: ${explain(error).message}`))
      return null
    },
  }
}

/**
 * @param {Context} ctx
 * @param {Agent} agent
 * @returns {Profile}
 */
function profileOf(ctx, agent) {
  const plan = serviceFor(ctx, agent, 'planMode')?.get(agent)
  return {
    agentPreset: ctx.get('agentPresets')?.composedPreset(agent.ctx) ?? null,
    permissionPreset: ctx.get('permissionPresets')?.current(agent.session.events ?? agent.session) ?? null,
    planMode: plan?.active === true || plan?.pending === true,
  }
}

/**
 * Where the host has no way to select one, the first request is given the model, and later ones follow its logged header.
 * @param {Agent} agent
 * @param {CallConfig} selection
 */
async function selectModel(agent, selection) {
  if (agent.model) return void (await agent.model.select(selection))
  const stop = agent.ctx.on('agent/request', async (_request, next) => {
    stop()
    const { reasoningEffort: _default, ...config } = await next()
    return { ...config, ...selection }
  }, { prepend: true })
}
