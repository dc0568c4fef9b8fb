// Reads the plain text of a command's result back into prose and tables.

export type Block =
  | { kind: 'prose'; text: string }
  | { kind: 'table'; head: string[]; rows: string[][] }
  | { kind: 'receipts'; rows: { id: string; text: string }[] }

const RULE = /^---( \| ---)+$/
/** A session id has a digit or a hyphen, which tells it from the first word of "Usage: ...". */
const RECEIPT = /^(\w*[\d-][\w-]*): (.+)$/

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

function withReceipts(lines: string[]): Block[] {
  const rows = []
  for (const line of lines) {
    const [, id, text] = RECEIPT.exec(line) ?? []
    if (id === undefined || text === undefined) break
    rows.push({ id, text })
  }
  if (rows.length === 0) return prose(lines)
  return [{ kind: 'receipts', rows }, ...prose(lines.slice(rows.length))]
}
