import { DisclosureRow, StateDot } from '@deepseek-ai/dsh-client-ui-primitives'
import { type ReactNode, useState } from 'react'
import type { CommandResult } from '../host/types.js'
import { Highlighted } from '../parts/Highlighted.js'
import { Icon } from '../parts/Icon.js'
import { type Translate, useServices } from '../services.js'
import { wordFor } from '../strings/words.js'
import { type Block, parseOutput, type Receipt } from './output.js'

interface CardProps {
  node: { name: string | null; args: string | null; outcome: CommandResult | null }
}

const FIGURE = /^(-|\d[\d,.]*%?)$/
const SESSION_ID = /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/

/** A command's row in the chat, open from the start, with its output as tables. */
export function CommandCard({ node: { name, args, outcome } }: CardProps) {
  const { t } = useServices()
  const [open, setOpen] = useState(true)
  const failed = outcome?.kind === 'error'
  const output = outcome?.text ?? ''
  // A handoff document quotes the session, so whatever looks like a table in it is not ours.
  const blocks: Block[] = name === 'handoff' ? [{ kind: 'prose', text: output }] : parseOutput(output, { receipts: name !== 'ctx' })
  const query = name === 'ctx' ? /^\s*search\s+(.+)/i.exec(args ?? '')?.[1]?.trim() : undefined
  const caption = [args?.trim().split('\n', 1)[0], !outcome && t('command.running'), failed && t('command.failed')].filter(Boolean).join(' · ')

  return (
    <div className="ck ck-card" role="group" aria-label={`/${name}`}>
      <DisclosureRow
        icon={outcome && !failed ? <Icon name="keeper" size={14} /> : <StateDot state={failed ? 'error' : 'ongoing'} />}
        title={`/${name}`}
        open={open && output !== ''}
        expandable={output !== ''}
        expandOnRowClick
        keepContentWhenOpen
        onToggle={() => setOpen(!open)}
        collapsedContent={<span className="ck-card-caption ck-clip">{caption}</span>}
      >
        <div className="ck-card-body" tabIndex={0}>
          {blocks.map((block, position) => <BlockView key={position} block={block} query={query} />)}
        </div>
      </DisclosureRow>
    </div>
  )
}

function BlockView({ block, query }: { block: Block; query: string | undefined }) {
  const { t } = useServices()
  switch (block.kind) {
    case 'prose':
      return <p className="ck-prose">{block.text}</p>
    case 'table':
      return <Table head={block.head} rows={block.rows.map((row) => row.map((cell) => dressed(cell, query)))} />
    case 'receipts':
      return <Table head={[t('card.subagent'), t('card.result'), t('card.before'), t('card.after')]} rows={block.rows.map((receipt) => cellsOf(receipt, t))} />
  }
}

function dressed(cell: string, query: string | undefined): ReactNode {
  if (SESSION_ID.test(cell)) return <Id id={cell} />
  return query && !FIGURE.test(cell) ? <Highlighted text={cell} query={query} /> : cell
}

function cellsOf({ id, label, outcome, reason, before = '-', after = '-' }: Receipt, t: Translate): ReactNode[] {
  return [
    label ? <span className="ck-card-child" title={id}>{label}</span> : <Id id={id} />,
    <>
      {wordFor(t, 'outcome', outcome)}
      {reason && <p className="ck-hint">{reason}</p>}
    </>,
    before,
    after,
  ]
}

/** Clipped to its start, which the commands accept too. One click selects all of it. */
function Id({ id }: { id: string }) {
  return <code className="ck-card-id ck-clip" title={id}>{id}</code>
}

function Table({ head, rows }: { head: string[]; rows: ReactNode[][] }) {
  const isFigure = (cell: ReactNode) => typeof cell === 'string' && FIGURE.test(cell)
  const classes = head.map((_, column) => (rows.length > 0 && rows.every((row) => isFigure(row[column])) ? 'ck-figure' : undefined))
  return (
    <table>
      <thead>
        <tr>{head.map((cell, column) => <th key={column} scope="col" className={classes[column]}>{cell}</th>)}</tr>
      </thead>
      <tbody>
        {rows.map((row, position) => (
          <tr key={position}>{row.map((cell, column) => <td key={column} className={classes[column]}>{cell}</td>)}</tr>
        ))}
      </tbody>
    </table>
  )
}
