// The words around a saving and a session's cost. Sentences with amounts in them come from the engine.
import type { Translate } from '../services.js'

const en = {
  saving: 'Saving',
  cut: 'Cut now',
  dismiss: 'Not now',
  dismissHint: 'Hide this until the next window',
  cost: 'Cost of this session',
  noRequests: 'No request has been counted yet.',
  requests: 'Requests',
  cached: 'Cached',
  uncached: 'Not cached',
  output: 'Output',
  summaries: (count: number) => `Summaries among the requests: ${count}.`,
  uncounted: (count: number) => `Left out, because the provider gave no counts for them: ${count}.`,
  subagentsApart: 'Each subagent has its own cost, in its own tab.',
}

const zh: typeof en = {
  saving: '可节省的费用',
  cut: '现在压缩',
  dismiss: '暂不',
  dismissHint: '本窗口内不再提示',
  cost: '本会话的费用',
  noRequests: '还没有计入任何请求。',
  requests: '请求数',
  cached: '命中缓存',
  uncached: '未命中缓存',
  output: '输出',
  summaries: count => `其中摘要请求 ${count} 次。`,
  uncounted: count => `另有 ${count} 次请求未计入：服务商没有给出用量。`,
  subagentsApart: '子代理的费用不在其中，见各自的标签页。',
}

/** In the language that `t` speaks. */
export function moneyWords(t: Translate): typeof en {
  return t('locale') === 'zh' ? zh : en
}
