// Values from a log, in the types that the engine expects. It refuses a whole page for one field that is not.

/**
 * Anything but text is empty.
 * @param {unknown} value
 */
export function asText(value) {
  return typeof value === 'string' ? value : ''
}

/**
 * A whole number from 0 up.
 * @param {unknown} value
 */
export function count(value) {
  return Number.isFinite(value) ? Math.max(0, Math.round(Number(value))) : 0
}

/**
 * @param {unknown} value
 * @returns {Record<string, unknown>[]}
 */
export function asList(value) {
  return Array.isArray(value) ? value.map(Object) : []
}

/**
 * @param {string} json
 * @returns {Record<string, unknown>} Empty if the text holds no object.
 */
export function parseObject(json) {
  try {
    return Object(JSON.parse(json))
  } catch {
    return {}
  }
}
