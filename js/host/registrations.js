// Our commands, tools and service. They are registered once every other plugin has loaded: the host refuses a name's
// second holder, and for most plugins that refusal stops the boot.

import { explain } from './errors.js'
import { textBlocks } from './messages.js'
import { newWindowsService } from './new-windows.js'

/** @import { Bridge } from '../bridge.js' */
/** @import { Agent, Context, ToolExecution } from './dsh.js' */
/** @import { Catalog, Survey } from '../protocol/engine.js' */

/**
 * @param {Context} ctx
 * @param {Bridge} bridge
 */
export function registerNames(ctx, bridge) {
  /** @type {Set<string>} */
  const taken = new Set()
  const survey = () => bridge.call('survey', { capabilities: capabilitiesOf(ctx), plugins: pluginsOf(ctx), taken: [...taken] })
  const complain = (/** @type {unknown} */ error) => {
    if (!bridge.closed) ctx.logger.error('%s', `context-keeper could not register its commands and tools: ${explain(error).message}`)
  }

  /**
   * @param {string} name
   * @param {() => unknown} register
   */
  function claim(name, register) {
    try {
      register()
    } catch (error) {
      if (!/registered/.test(explain(error).message)) return complain(error)
      taken.add(name)
      survey().catch(complain)
    }
  }

  async function registerAll() {
    await ctx.get('loader')?.await().catch(() => {})
    const { commands, tools, services } = await survey()
    for (const tool of tools) claim(tool.name, () => ctx.tools.register(toolDefinition(bridge, tool)))
    for (const name of services) claim(name, () => ctx.provide(name, newWindowsService(bridge)))
    ctx.inject(['commands'], scope => {
      for (const command of commands) claim(command.name, () => scope.get('commands')?.register(commandDefinition(bridge, command)))
    })
  }
  registerAll().catch(complain)
}

/**
 * @param {Context} ctx
 * @returns {Survey['capabilities']}
 */
function capabilitiesOf(ctx) {
  const subagents = ctx.get('subagents')
  const resumeAgent = typeof ctx.agents.resume === 'function'
  return {
    children: Boolean(subagents && (subagents.listChildren ?? ctx.get('sessionQuery')?.observeSession)),
    messageChild: Boolean(subagents?.sendMessage ?? subagents?.followup),
    resumeAgent,
    // `sendMessage` came with the activation pool, where opening a child behind the pool's back has not been run.
    quietResume: resumeAgent && Boolean(subagents?.followup) && !subagents?.sendMessage,
    createAgent: typeof ctx.agents.create === 'function',
    permissionPresets: Boolean(ctx.get('permissionPresets')),
    browser: Boolean(ctx.get('connection')),
  }
}

/** @param {Context} ctx */
function pluginsOf(ctx) {
  return [...(ctx.get('loader')?.entries() ?? [])].filter(entry => !entry.disabled).map(entry => String(entry.options.name))
}

/**
 * @param {Bridge} bridge
 * @param {Catalog['tools'][number]} tool
 */
function toolDefinition(bridge, { name, description, parameters, output, concurrent }) {
  return {
    name,
    description,
    parameters,
    output: {
      schema: output,
      render: (/** @type {unknown} */ _args, /** @type {unknown} */ value) => textBlocks(typeof value === 'string' ? value : JSON.stringify(value)),
    },
    isConcurrencySafe: () => concurrent,
    /**
     * @param {unknown} args
     * @param {ToolExecution} exec
     */
    async execute(args, { agent, signal }) {
      if (!agent) throw new Error(`${name} works only inside a session.`)
      return bridge.call('tool', { session: agent.id, name, arguments: args }, signal)
    },
  }
}

/**
 * @param {Bridge} bridge
 * @param {Catalog['commands'][number]} command
 */
function commandDefinition(bridge, { name, description, hint }) {
  return {
    name,
    description,
    ...(hint && { input: { hint } }),
    /** @param {{ agent: Agent, rawInput: string, commandId?: string, signal: AbortSignal }} invocation */
    async handler({ agent, rawInput, commandId, signal }) {
      const answer = await bridge.answer('command', { session: agent.id, name, input: rawInput, commandId: commandId ?? null }, signal)
      return 'ok' in answer ? answer.ok : { kind: 'error', text: answer.error.message }
    },
  }
}
