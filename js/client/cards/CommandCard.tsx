import { DisclosureRow, StateDot } from '@deepseek-ai/dsh-client-ui-primitives'
import { type ReactNode, useState } from 'react'
import { subagentLabel } from '../host/sessions.js'
import type { CommandResult, SessionProps } from '../host/types.js'
import { Icon } from '../parts/Icon.js'
import { useServices } from '../services.js'
import { type Block, parseOutput } from './output.js'

interface CardProps extends SessionProps {
  node: { name: string | null; args: string | null; outcome: CommandResult | null }
}

const FIGURE = /^[~≈-]?\d[\d,.]*\s?[%kKM]?$/

/** A command's row in the chat, open from the start, with its output as tables. */
export function CommandCard({ node: { name, args, outcome }, ...session }: CardProps) {
  const { t } = useServices()
  const [open, setOpen] = useState(true)
  const failed = outcome?.kind === 'error'
  const output = outcome?.text ?? ''
  // A handoff document quotes the session, so whatever looks like a table in it is not ours.
  const blocks: Block[] = name === 'handoff' ? [{ kind: 'prose', text: output }] : parseOutput(output, { receipts: name !== 'ctx' })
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
          {blocks.map((block, position) => <BlockView key={position} block={block} {...session} />)}
        </div>
      </DisclosureRow>
    </div>
  )
}

function BlockView({ block, ...session }: SessionProps & { block: Block }) {
  const { t } = useServices()
  switch (block.kind) {
    case 'prose':
      return <p className="ck-prose">{block.text}</p>
    case 'table':
      return <Table head={block.head} rows={block.rows} />
    case 'receipts':
      return <Table head={[t('card.subagent'), t('card.result')]} rows={block.rows.map(({ id, text }) => [<Child key={id} id={id} {...session} />, text])} />
  }
}

function Child({ id, sessionId, useSessions }: SessionProps & { id: string }) {
  const label = useSessions((list) => subagentLabel(list, sessionId, id))
  return <span className="ck-card-child" title={id}>{label ?? id}</span>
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
