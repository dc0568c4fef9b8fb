// Finds the tables in a command's plain text, by their punctuation alone.

export type Block = { kind: 'prose'; text: string } | { kind: 'table'; head: string[]; rows: string[][] }

const RULE = /^---( \| ---)+$/

export function parseOutput(output: string): Block[] {
  return output.split(/\n{2,}/).flatMap(paragraph => {
    const lines = paragraph.split('\n')
    const rule = lines.findIndex(line => RULE.test(line))
    return rule > 0 ? withTable(lines, rule) : prose(lines)
  })
}

function prose(lines: string[]): Block[] {
  const text = lines.join('\n')
  return text.trim() === '' ? [] : [{ kind: 'prose', text }]
}

function withTable(lines: string[], rule: number): Block[] {
  const [head = [], , ...rest] = lines.slice(rule - 1).map(cells)
  const stray = rest.findIndex(row => row.length === 1)
  const rows = stray < 0 ? rest : rest.slice(0, stray)
  return [
    ...prose(lines.slice(0, rule - 1)),
    { kind: 'table', head, rows },
    ...prose(lines.slice(rule + 1 + rows.length)),
  ]
}

function cells(line: string): string[] {
  return line.split(/ \|(?= |$)/).map(cell => cell.trim().replaceAll('\\|', '|'))
}
