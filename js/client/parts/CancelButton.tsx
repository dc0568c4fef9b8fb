import type { ButtonProps } from '@deepseek-ai/dsh-client-ui-primitives'
import type { Queries, Status } from '../../protocol/types.js'
import { useServices } from '../services.js'
import { ActionButton, useAction } from './action.js'

export function isCancellable({ summarizing, queued, compacting }: Status): boolean {
  return summarizing !== null || queued || compacting > 0
}

/** Ends every wait of a session, or the compaction of one of its subagents. */
export function CancelButton({ target, ...rest }: ButtonProps & { target: Queries['cancel'][0] }) {
  const { t, ask } = useServices()
  const action = useAction()
  return (
    <ActionButton
      {...rest}
      title={action.outcome?.text}
      busy={action.pending}
      onClick={() => action.start(async () => void (await ask('cancel', target)))}
    >
      {t(action.outcome ? 'retry' : 'cancel')}
    </ActionButton>
  )
}
