// Finding agents, services and events, on either line of the host.

import { KeeperError } from '../bridge.js'

/** @import { Agent, Context, Event, Services, Session } from './dsh.js' */

/**
 * @param {Context} ctx
 * @param {string} id
 */
export function loadedAgent(ctx, id) {
  const agent = ctx.agents.get(id)
  if (!agent) throw new KeeperError('missing', `Session ${id} is not loaded.`)
  return agent
}

/**
 * A service as this agent sees it: its preset's own, or else the host's.
 * @template {keyof Services} Name
 * @param {Context} ctx
 * @param {Agent} agent
 * @param {Name} name
 */
export function serviceFor(ctx, agent, name) {
  return ctx.get('agentPresets')?.serviceFor(agent, name) ?? ctx.get(name)
}

/**
 * @param {Session} session
 * @param {number} seq
 * @returns {Event}
 */
export function eventAt(session, seq) {
  const event = session.eventAt ? session.eventAt(seq) : session.events?.[seq]
  if (!event) throw new KeeperError('changed', `The log has no event ${seq}.`)
  return event
}

/**
 * The message that the model gets for an event, or `null` for an empty one.
 * @param {Session} session
 * @param {number} seq
 */
export function messageAt(session, seq) {
  return session.deriveEventMessage(eventAt(session, seq))
}

/**
 * A service without the per-caller proxy that Cordis puts around it.
 * @template {object} Service
 * @param {Service} service
 * @returns {Service}
 */
export function unwrapped(service) {
  return /** @type {Service | undefined} */ (Reflect.get(service, Symbol.for('cordis.original'))) ?? service
}

/**
 * The application's own context. The newer line keeps it under a symbol, and throws on `ctx.root`.
 * @param {Context} ctx
 * @returns {Context}
 */
export function rootOf(ctx) {
  return Reflect.get(ctx, Symbol.for('cordis.root')) ?? Reflect.get(ctx, 'root')
}
