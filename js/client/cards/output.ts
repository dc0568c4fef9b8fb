// Reads the plain text of a command's result back into prose and tables.

export type Block =
  | { kind: 'prose'; text: string }
  | { kind: 'table'; head: string[]; rows: string[][] }
  | { kind: 'receipts'; rows: Receipt[] }

/** One subagent's line in the output of a compaction. */
export interface Receipt {
  id: string
  label: string | undefined
  /** A name such as `compacted` or `capacity-timeout`. */
  outcome: string
  /** Why it was not compacted. */
  reason: string | undefined
  before: string | undefined
  after: string | undefined
}

const RULE = /^---( \| ---)+$/
/** `<id>: [how it was reached] <heading> [(<outcome>)] — <details> [[<label>]]` */
const RECEIPT = /^([\w-]+): (?:[\w ]+ )?([\w-]+)(?: \(([\w-]+)\))? — (.+?)(?: \[([^[]+)\])?$/
const SIZES = /([\d,]+) → ([\d,]+) tokens/

export function parseOutput(output: string, { receipts }: { receipts: boolean }): Block[] {
  return output.split(/\n{2,}/).flatMap((paragraph) => {
    const lines = paragraph.split('\n')
    const rule = lines.findIndex((line) => RULE.test(line))
    if (rule > 0) return withTable(lines, rule)
    return receipts ? withReceipts(lines) : prose(lines)
  })
}

function prose(lines: string[]): Block[] {
  const text = lines.join('\n')
  return text.trim() === '' ? [] : [{ kind: 'prose', text }]
}

function withTable(lines: string[], rule: number): Block[] {
  const [head = [], , ...rest] = lines.slice(rule - 1).map(cells)
  const stray = rest.findIndex((row) => row.length === 1)
  const rows = stray < 0 ? rest : rest.slice(0, stray)
  return [...prose(lines.slice(0, rule - 1)), { kind: 'table', head, rows }, ...prose(lines.slice(rule + 1 + rows.length))]
}

function cells(line: string): string[] {
  return line.split(/ \|(?= |$)/).map((cell) => cell.trim().replaceAll('\\|', '|'))
}

/** The receipts that an output starts with. */
export function receiptsIn(output: string): Receipt[] {
  const receipts: Receipt[] = []
  for (const line of output.split('\n')) {
    const [, id, heading, outcome = heading, details, label] = RECEIPT.exec(line) ?? []
    if (id === undefined || outcome === undefined || details === undefined) break
    const [, before, after] = (outcome === 'compacted' && SIZES.exec(details)) || []
    receipts.push({ id, label, outcome, reason: before ? undefined : details, before, after })
  }
  return receipts
}

function withReceipts(lines: string[]): Block[] {
  const rows = receiptsIn(lines.join('\n'))
  if (rows.length === 0) return prose(lines)
  return [{ kind: 'receipts', rows }, ...prose(lines.slice(rows.length))]
}
