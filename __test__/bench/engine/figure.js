/** What a benchmark reports. */

/** @typedef {{ label: string, value: number, unit: string, limit?: number }} Figure The target is to stay at or under `limit`. */

/** @param {number[]} values */
export function median(values) {
  const sorted = values.toSorted((a, b) => a - b)
  const middle = (sorted.length - 1) / 2
  return (sorted[Math.floor(middle)] + sorted[Math.ceil(middle)]) / 2
}

/** @param {Figure} figure @returns {string[]} */
export function cells({ label, value, unit, limit }) {
  const shown = `${value.toLocaleString('en-US', { maximumSignificantDigits: 3 })} ${unit}`
  return limit === undefined
    ? [label, shown]
    : [label, shown, `at most ${limit} ${unit}`, value <= limit ? 'met' : 'MISSED']
}
