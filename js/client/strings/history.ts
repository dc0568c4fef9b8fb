// The words of the tab's History section.
import type { Translate } from '../services.js'

const en = {
  recall: 'Bring back',
  recallOf: (pointer: string) => `Bring ${pointer} back into the window`,
  earlierSession: 'Earlier session',
  otherLines: (count: number) => `Other matching lines: ${count}`,
  nowhere: (words: string) => `Found nowhere: ${words}`,
  tryOthers: 'Try fewer or other words, a part of a name, or a|b for either word.',
  lostFiles: (count: number) => `Not searched in full: ${count} of the long results, whose archive files are gone.`,
  outOfReach: (session: string) =>
    `Not searched: session ${session} and any before it. It is too many handoffs back, or cannot be read.`,
}

const zh: typeof en = {
  recall: '带回窗口',
  recallOf: pointer => `把 ${pointer} 带回窗口`,
  earlierSession: '更早的会话',
  otherLines: count => `其他匹配行：${count}`,
  nowhere: words => `任何地方都没有：${words}`,
  tryOthers: '可以少用几个词、换别的词、只写名称的一部分，或用 a|b 匹配任一个词。',
  lostFiles: count => `未能完整搜索：${count} 个长结果的归档文件已不存在。`,
  outOfReach: session => `未搜索：会话 ${session} 及更早的会话。它相隔的交接次数太多，或无法读取。`,
}

export type HistoryWords = typeof en

/** In the language that `t` speaks. */
export function historyWords(t: Translate): HistoryWords {
  return t('locale') === 'zh' ? zh : en
}
