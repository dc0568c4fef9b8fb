// What a call to one of the host's own tools means, in the engine's terms.

import { asText } from './messages.js'

/** @import { Access, Call, Effect } from '../protocol/types.js' */

/** The arguments that say what a call is about, best first. */
const TELLING_ARGUMENTS = ['command', 'pattern', 'query', 'url', 'description', 'title']

/** @type {Map<unknown, Access>} */
const EDITOR_COMMANDS = new Map([['view', 'read'], ['create', 'write']])

/**
 * @param {string} id
 * @param {string} name
 * @param {string} json The arguments as the model wrote them.
 * @returns {Call}
 */
export function neutralCall(id, name, json) {
  const args = parseArguments(json)
  const effect = effectOf(name, args)
  const telling = TELLING_ARGUMENTS.map(key => args[key]).find(value => typeof value === 'string')
  return { id, name, arguments: json, effect, subject: effect?.kind === 'file' ? effect.path : telling }
}

/**
 * @param {string} json
 * @returns {Record<string, unknown>} Empty if a model wrote something else than an object.
 */
function parseArguments(json) {
  try {
    return Object(JSON.parse(json))
  } catch {
    return {}
  }
}

/**
 * @param {string} name
 * @param {Record<string, unknown>} args
 * @returns {Effect | undefined}
 */
function effectOf(name, args) {
  switch (name) {
    case 'read':
    case 'edit':
    case 'write':
      return fileEffect(name, args)
    case 'str_replace_editor':
      return fileEffect(EDITOR_COMMANDS.get(args.command) ?? 'edit', args)
    default:
      // A profile names its own delegation tools, and each of the stock names has this in it.
      return name.includes('agent') ? { kind: 'delegation' } : undefined
  }
}

/**
 * @param {Access} access
 * @param {Record<string, unknown>} args
 * @returns {Effect | undefined}
 */
function fileEffect(access, args) {
  const path = asText(args.file_path ?? args.path)
  return path ? { kind: 'file', access, path } : undefined
}
