/** A one-letter query matches thousands of times in a page, and marks past the first screens help nobody. */
const MAX_MARKS = 200

/** `text` as text, with each case-insensitive match of `query` marked. */
export function Highlighted({ text, query }: { text: string; query: string | undefined }) {
  if (!query) return text
  const pattern = new RegExp(query.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&'), 'giu')
  const pieces = []
  let end = 0
  for (const { index, 0: match } of text.matchAll(pattern)) {
    pieces.push(text.slice(end, index), <mark key={index}>{match}</mark>)
    end = index + match.length
    if (pieces.length >= 2 * MAX_MARKS) break
  }
  return [...pieces, text.slice(end)]
}
