// Something a click starts: its progress, and its result shown in place.
import { Button, type ButtonProps, StateDot } from '@deepseek-ai/dsh-client-ui-primitives'
import { useState } from 'react'
import { messageOf } from '../format.js'
import { useServices } from '../services.js'

export interface Action {
  pending: boolean
  outcome: { failed: boolean; text: string } | undefined
  /** Does nothing while an earlier task is pending. A task may resolve to a text to show. */
  start(task: () => Promise<string | void>): void
  dismiss(): void
}

export function useAction(): Action {
  const { feed } = useServices()
  const [pending, setPending] = useState(false)
  const [outcome, setOutcome] = useState<Action['outcome']>()
  return {
    pending,
    outcome,
    dismiss: () => setOutcome(undefined),
    start(task) {
      if (pending) return
      feed.revive()
      setPending(true)
      setOutcome(undefined)
      task()
        .then(text => setOutcome(text ? { failed: false, text } : undefined))
        .catch(error => setOutcome({ failed: true, text: messageOf(error) }))
        .finally(() => setPending(false))
    },
  }
}

/** A button that stays focusable while it is out of use, so that a keyboard user keeps their place. */
export function ActionButton({
  busy = false,
  blocked = false,
  icon,
  onClick,
  ...rest
}: ButtonProps & { busy?: boolean; blocked?: boolean }) {
  const idle = !busy && !blocked
  return (
    <Button
      variant="outline"
      size="sm"
      {...rest}
      data-ck-button=""
      icon={busy ? <StateDot state="ongoing" /> : icon}
      aria-disabled={!idle}
      onClick={event => (idle ? onClick?.(event) : event.preventDefault())}
    />
  )
}

export function Outcome({ of: { outcome } }: { of: Pick<Action, 'outcome'> }) {
  if (!outcome) return null
  return (
    <p className="ck-outcome" role={outcome.failed ? 'alert' : 'status'}>
      {outcome.text}
    </p>
  )
}
