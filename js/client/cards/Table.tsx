import type { ReactNode } from 'react'

export const FIGURE = /^(-|\d[\d,.]*%?)$/

/** Clipped to its start, which the commands accept too. One click selects all of it. */
export function Id({ id }: { id: string }) {
  return (
    <code className="ck-card-id ck-clip" title={id}>
      {id}
    </code>
  )
}

export function Table({ head, rows }: { head: string[]; rows: ReactNode[][] }) {
  const isFigure = (cell: ReactNode) => typeof cell === 'string' && FIGURE.test(cell)
  const classes = head.map((_, column) =>
    rows.length > 0 && rows.every(row => isFigure(row[column])) ? 'ck-figure' : undefined,
  )
  return (
    <table>
      <thead>
        <tr>
          {head.map((cell, column) => (
            <th key={column} scope="col" className={classes[column]}>
              {cell}
            </th>
          ))}
        </tr>
      </thead>
      <tbody>
        {rows.map((row, position) => (
          <tr key={position}>
            {row.map((cell, column) => (
              <td key={column} data-label={head[column]} className={classes[column]}>
                {cell}
              </td>
            ))}
          </tr>
        ))}
      </tbody>
    </table>
  )
}
