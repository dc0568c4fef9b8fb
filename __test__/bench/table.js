/** Lays out rows as text, with the first column to the left and the others to the right. @param {string[][]} rows */
export function table(rows) {
  /** @param {number} column */
  const width = column => Math.max(...rows.map(row => row[column]?.length ?? 0))
  const lines = rows.map(row =>
    row.map((cell, column) => (column === 0 ? cell.padEnd(width(0)) : cell.padStart(width(column)))),
  )
  return lines.map(cells => cells.join('   ').trimEnd()).join('\n')
}
