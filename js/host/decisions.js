// How the host words what the user decided: answers to questions, and verdicts on a plan.

import { asList, asText, parseObject } from './values.js'

/** @import { Choice, MessageDetail, Question, Verdict } from '../protocol/types.js' */

const ANSWERS = '{"answers":'
const PLAN_APPROVED = 'Plan approved'
const PLAN_DISMISSED = /^(?:Error: )?The user dismissed the plan review/
const PLAN_REJECTED = /^(?:Error: )?The user chose to keep planning; (?:their feedback: (?<feedback>.*))?/s

/**
 * The engine believes a verdict only from the tool that asks for one.
 * @param {string} result
 * @returns {Verdict | undefined}
 */
export function verdictIn(result) {
  if (result.startsWith(ANSWERS)) return { kind: 'answered', choices: neutralChoices(parseObject(result).answers) }
  if (result.startsWith(PLAN_APPROVED)) return { kind: 'planApproved' }
  const rejection = PLAN_REJECTED.exec(result) ?? PLAN_DISMISSED.exec(result)
  return rejection ? { kind: 'planRejected', feedback: rejection.groups?.feedback ?? '' } : undefined
}

/**
 * @param {string} message The host's message with a late reply to questions.
 * @returns {MessageDetail}
 */
export function lateAnswers(message) {
  const { questions, answers } = parseObject(message)
  return { kind: 'answers', questions: neutralQuestions(questions), choices: neutralChoices(answers) }
}

/**
 * @param {unknown} questions
 * @returns {Question[]}
 */
export function neutralQuestions(questions) {
  return asList(questions).map(({ id, question, options }) => ({
    id: asText(id),
    text: asText(question),
    options: asList(options).map(({ label, description }) => ({
      label: asText(label),
      description: asText(description),
    })),
  }))
}

/**
 * @param {unknown} answers
 * @returns {Choice[]}
 */
function neutralChoices(answers) {
  return asList(answers).map(({ id, selected, custom }) => ({
    id: asText(id),
    selected: Array.isArray(selected) ? selected.map(asText) : [],
    custom: asText(custom) || undefined,
  }))
}
