// The one-click handoff in the session header, at the foot of the sidebar, and in a session's menu.
import { MenuItemButton, StateDot, Tooltip } from '@deepseek-ai/dsh-client-ui-primitives'
import { currentSession, takesCommands } from '../host/sessions.js'
import type { RootProps, SessionProps } from '../host/types.js'
import { Outcome } from '../parts/action.js'
import { Bubble } from '../parts/Bubble.js'
import { Icon } from '../parts/Icon.js'
import { Popover } from '../parts/Popover.js'
import { useServices } from '../services.js'
import { useHandoff } from './useHandoff.js'

const TOOLTIP_DELAY_MS = 500

export function HeaderHandoff({ sessionId, useSessions }: SessionProps) {
  const steerable = useSessions(list => takesCommands(list.byId[sessionId]))
  return steerable && <Buttons sessionId={sessionId} place="header" />
}

export function SidebarHandoff({ wide, useSessions }: RootProps & { wide: boolean }) {
  const sessionId = useSessions(list => {
    const row = currentSession(list)
    return takesCommands(row) ? row.id : undefined
  })
  return sessionId !== undefined && <Buttons key={sessionId} sessionId={sessionId} place={wide ? 'sidebar' : 'rail'} />
}

function Buttons({ sessionId, place }: { sessionId: string; place: 'header' | 'sidebar' | 'rail' }) {
  const { t } = useServices()
  const { action, start, edit } = useHandoff(sessionId)
  const [side, size, label] =
    place === 'header' ? (['bottom', 14, t('handoff')] as const) : (['right', 16, t('handoff.session')] as const)

  return (
    <Popover
      className={`ck-handoff ck-handoff-${place}`}
      open={action.outcome !== undefined}
      onClose={() => action.dismiss()}
    >
      <Tooltip label={t('handoff.hint')} disabled={action.outcome !== undefined} side={side} delayMs={TOOLTIP_DELAY_MS}>
        <button type="button" aria-label={label} aria-disabled={action.pending} onClick={start}>
          {action.pending ? <StateDot state="ongoing" /> : <Icon name="handoff" size={size} />}
          {place !== 'rail' && <span className="ck-clip">{label}</span>}
        </button>
      </Tooltip>
      <Tooltip label={t('handoff.edit')} side={side} delayMs={TOOLTIP_DELAY_MS}>
        <button type="button" className="ck-handoff-edit" aria-label={t('handoff.edit')} onClick={edit}>
          <Icon name="edit" size={14} />
        </button>
      </Tooltip>
      {action.outcome && (
        <Bubble side={place === 'header' ? 'below' : 'above'}>
          <Outcome of={action} />
        </Bubble>
      )}
    </Popover>
  )
}

/** The menu stays open until the page has moved on, so that a failure has somewhere to show. */
export function MenuHandoff({
  sessionId,
  useMenuOpenState,
}: {
  sessionId: string
  useMenuOpenState: () => readonly [boolean, (open: boolean) => void]
}) {
  const { t } = useServices()
  const [, setMenuOpen] = useMenuOpenState()
  const { action, start } = useHandoff(sessionId, () => setMenuOpen(false))
  const icon = action.pending ? <StateDot state="ongoing" /> : <Icon name="handoff" />
  const label = t('handoff.session')

  return (
    <>
      {MenuItemButton ? (
        <MenuItemButton icon={icon} onSelect={start}>
          {label}
        </MenuItemButton>
      ) : (
        <button type="button" role="menuitem" className="ck ck-row" onClick={start}>
          {icon}
          {label}
        </button>
      )}
      {action.outcome && (
        <div className="ck ck-menu-outcome">
          <Outcome of={action} />
        </div>
      )}
    </>
  )
}
