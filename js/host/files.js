// A session's files and attachments, through the host's own file service.

import { loadedAgent, serviceFor } from './access.js'
import { asText } from './values.js'

/** @import { Port } from '../bridge.js' */
/** @import { Block, Context, FileService } from './dsh.js' */
/** @import { Attachment, FileQuery, OnDisk } from '../protocol/types.js' */

/**
 * @param {Context} ctx
 * @returns {Pick<Port, 'files'>}
 */
export function fileOperations(ctx) {
  return {
    async files({ session, queries }, signal) {
      const fs = serviceFor(ctx, loadedAgent(ctx, session), 'fs')
      /** @type {OnDisk} */
      const unreadable = { kind: 'unreadable' }
      return Promise.all(queries.map(query => (fs ? lookAt(fs, query, signal).catch(() => unreadable) : unreadable)))
    },
  }
}

/**
 * This tells the host's observation policy nothing, so the model still has to read a changed file before it edits it.
 * @param {FileService} fs
 * @param {FileQuery} query
 * @param {AbortSignal} signal
 * @returns {Promise<OnDisk>}
 */
async function lookAt(fs, { path, mostBytes }, signal) {
  const target = await fs.resolve(path, { signal })
  const info = await fs.stat(target, signal)
  if (!info) {
    const folder = await fs.resolve(path.replace(/[^/\\]*$/, '') || '.', { signal })
    return { kind: 'absent', hasFolder: Boolean(await fs.stat(folder, signal)) }
  }
  if (info.type !== 'file') return { kind: 'unreadable' }
  const isWanted = mostBytes !== null && info.size !== undefined && info.size <= mostBytes
  return {
    kind: 'present',
    realPath: fs.processPath(target),
    text: isWanted ? await fs.readText(target, signal) : null,
  }
}

/**
 * The host puts an attachment's path into a request only as it is sent, so no log has it.
 * @param {Context} ctx
 * @param {Block} block An image or a file.
 * @returns {Attachment}
 */
export function locateAttachment(ctx, { type, attachment }) {
  const name = asText(attachment?.name) || type
  try {
    const store = ctx.get('attachments')
    const hostPath = type === 'image' ? store?.imageHostPath?.(attachment) : store?.fileHostPath?.(attachment)
    return { name, path: hostPath && ctx.get('fs')?.processPathFromHostPath?.(hostPath) }
  } catch {
    return { name }
  }
}
