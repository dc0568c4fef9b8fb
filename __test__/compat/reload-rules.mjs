/** What DSH 0.2 checks when it opens a format-4 log. One breach makes the session unloadable. */
import { isDeepStrictEqual } from 'node:util'

const ROLES = {
  'system/message': 'system',
  'developer/message': 'developer',
  'user/message': 'user',
  'assistant/message': 'assistant',
  'tool/result': 'tool',
}
const IN_STEP = /^(system\/message|developer\/message|assistant\/.*|tool\/call|tool\/result)$/

/** The rules that a log breaks, each as `rule at seq`. An event type that no host knows shows in a restart instead. */
export function breaches(events) {
  const found = []
  const state = { turn: null, step: null, turns: 0, steps: 0, surface: [], calls: new Set(), bracket: null, events }
  for (const event of events) {
    const require = (holds, rule) => void (holds || found.push(`${rule} at ${event.seq}`))
    for (const check of [checkTurns, checkBrackets, checkSurface, checkMessages, checkCommands])
      check(event, state, require)
  }
  return found
}

function checkTurns({ type, data, surfaceOp }, state, require) {
  if (type === 'turn/start') {
    require(state.turn === null && data.turn === ++state.turns, 'turns and steps count up')
    Object.assign(state, { turn: data.turn, steps: 0 })
  } else if (type === 'step/start') {
    require(state.step === null && data.turn === state.turn && data.step === ++state.steps, 'turns and steps count up')
    state.step = data.step
  } else if (type === 'step/end') {
    require(state.calls.size === 0, 'each call has its result')
    state.calls.clear()
    state.step = null
  } else if (type === 'turn/end') {
    require(state.step === null && data.turn === state.turn, 'turns and steps count up')
    state.turn = null
  } else if (type === 'tool/result' && surfaceOp !== 'append') {
    require(state.turn !== null, 'a result is replaced inside a turn')
  } else if (IN_STEP.test(type)) {
    require(data.turn === state.turn && data.step === state.step, 'an event names the open step')
    if (type === 'tool/result') state.calls.delete(data.message.toolCallId)
    if (type === 'assistant/message')
      for (const block of data.message.content) if (block.type === 'tool-call') state.calls.add(block.id)
  }
}

function checkBrackets({ type, data, surfaceOp }, state, require) {
  const { bracket } = state
  const belongs = ({ compactionId, sourceCommandId }) =>
    bracket?.compactionId === compactionId && bracket?.sourceCommandId === sourceCommandId
  if (type === 'compaction/start') {
    require(!bracket && data.turn === state.turn, 'a bracket lies within one turn or between two')
    state.bracket = { ...data, summaries: 0 }
  } else if (type.startsWith('turn/')) {
    require(!bracket, 'a bracket lies within one turn or between two')
  } else if (type === 'compaction/summary') {
    require(belongs(data) && ++bracket.summaries === 1, 'a bracket has one identity and one summary')
  } else if (type === 'user/message' && data.source.kind === 'compact-checkpoint' && surfaceOp !== 'append') {
    require(belongs(data.source), 'a bracket has one identity and one summary')
  } else if (type === 'compaction/end') {
    require(belongs(data) && ('error' in data || bracket.summaries === 1), 'a bracket has one identity and one summary')
    state.bracket = null
  } else if (type === 'session/end-seed') {
    state.bracket = null
  }
}

function checkSurface({ type, seq, data, surfaceOp, sourceEventSeqs }, { surface }, require) {
  const span = (first, last) =>
    surface.includes(first) ? surface.slice(surface.indexOf(first), surface.indexOf(last) + 1) : []
  if (type === 'compaction/summary' || type === 'compaction/prune') {
    const named = span(data.shadowedRange.start, data.shadowedRange.end)
    require(named.length > 0 &&
      isDeepStrictEqual(named, data.shadowedSeqs) &&
      named[0] !== surface[0], 'a span is on the surface, after the head')
  } else if (surfaceOp === 'append') {
    require(surface.length > 0 || type === 'system/message', 'the system message comes first')
    surface.push(seq)
  } else if (surfaceOp) {
    const hidden = span(surfaceOp.startSeq, surfaceOp.endSeq)
    require(hidden.length > 0 &&
      hidden.every(node => sourceEventSeqs.includes(node)), 'a span is on the surface, after the head')
    require(hidden[0] !== surface[0] ||
      (type === 'system/message' && hidden.length === 1), 'only a system message replaces the head')
    surface.splice(surface.indexOf(hidden[0]), hidden.length, seq)
  }
}

function checkMessages({ type, data }, _, require) {
  const messages = type === 'agent/inbox/spliced' ? data.inserted : type in ROLES ? [data.message ?? data] : []
  for (const { id, role, content, source } of messages) {
    require(id &&
      role === (ROLES[type] ?? 'user') &&
      Array.isArray(content) &&
      source?.kind &&
      source.kind !== 'plugin', 'a message is well formed')
  }
}

function checkCommands({ type, seq, data }, { events }, require) {
  if (type !== 'command/done' || data.sourceEventSeq === undefined) return
  const cited = data.sourceEventSeq < seq && events[data.sourceEventSeq]
  require(data.kind === 'success' &&
    cited &&
    !cited.type.startsWith('command/'), 'a command cites an earlier event of its own log')
}
