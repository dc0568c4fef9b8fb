// The browser half's entry: builds the services and fills the host's slots.
import type { ComponentType } from 'react'
import { CommandCard } from './cards/CommandCard.js'
import { Feed } from './feed.js'
import { HeaderHandoff, MenuHandoff, SidebarHandoff } from './handoff/buttons.js'
import { Editing } from './handoff/editing.js'
import { EditorOverlay } from './handoff/Editor.js'
import { followTypedHandoff } from './handoff/follow.js'
import { HandoffPanel, PanelIcon } from './handoff/Panel.js'
import { createRun } from './host/commands.js'
import { createAsk } from './host/queries.js'
import { openSession } from './host/sessions.js'
import type { Host, HostTranslate, SlotEntry } from './host/types.js'
import { Dock } from './hud/Dock.js'
import { Hud } from './hud/Hud.js'
import { type Services, ServicesContext } from './services.js'
import { SettingsPage } from './settings/SettingsPage.js'
import { en } from './strings/en.js'
import { zh } from './strings/zh.js'
import { addStyles } from './styles/index.js'
import { ContextTab } from './tab/ContextTab.js'

const ID = 'context-keeper'
const COMMANDS = ['ctx', 'handoff', 'subagent-compact', 'subagent-compact-all']

/** A missing service in an exported `inject`, or a throw from here, would replace the whole app with an error page. */
export function apply(root: Host): void {
  root.inject(['slots', 'locale', 'sessions', 'connection', 'remote', 'remote.commands'], host => {
    try {
      fillSlots(host, start(host))
    } catch (error) {
      console.error('context-keeper: the web UI could not start', error)
    }
  })
}

function start(host: Host): Services {
  host.effect(() => host.locale.register(ID, { en, zh }))
  host.effect(addStyles)

  const t: Services['t'] = host.locale.bind(ID)
  const locale = () => (t('locale') === 'zh' ? 'zh' : 'en')
  const ask = createAsk(host, { locale, outOfReach: () => t('offline') })
  const feed = new Feed(ask)
  const run = createRun(host, ask, command => t('command.missing', { command }))
  const services: Services = { t, ask, run, feed, editing: new Editing(), open: id => openSession(host, id) }

  const restart = () => feed.restart()
  host.on('connection/reset', restart)
  // The engine words its findings in the language that the page asked in.
  host.effect(() => host.locale.subscribe?.(restart) ?? (() => {}))
  host.effect(() => {
    document.addEventListener('visibilitychange', restart)
    return () => {
      document.removeEventListener('visibilitychange', restart)
      feed.close()
    }
  })
  host.on('command/executed', (sessionId, name, result) => {
    if (COMMANDS.includes(name)) feed.revive()
    if (name !== 'handoff' || result.kind !== 'success') return
    followTypedHandoff(services, sessionId, result.text ?? '').catch(error => console.warn('context-keeper:', error))
  })
  return services
}

function fillSlots(host: Host, services: Services): void {
  const { t } = services

  /** Waits for the slot to be declared, so a slot that this host lacks costs nothing. */
  function fill<P extends object>(entry: SlotEntry, Component: ComponentType<P>): void {
    const WithServices = (props: P & { t: HostTranslate; sessionId?: string }) => (
      <ServicesContext.Provider value={{ ...services, t: props.t }}>
        <Component key={props.sessionId} {...props} />
      </ServicesContext.Provider>
    )
    host.slots.inject(entry.name, () => host.slots.register({ ...entry, locale: ID }, WithServices))
  }

  fill({ name: 'conversation.composer.dock', id: ID, order: 50 }, Hud)
  fill({ name: 'conversation.view', id: ID, order: 50, label: () => t('context') }, ContextTab)
  fill({ name: 'conversation.input.dock', id: ID, order: 50 }, Dock)
  // One handoff button is in view at a time. The newer line has a Handoff panel in its sidebar, so there it is in the header.
  if (host.sessions.open) fill({ name: 'sidebar.footer.action', id: ID, order: 50 }, SidebarHandoff)
  else fill({ name: 'conversation.session.header.actions', id: ID, order: 50 }, HeaderHandoff)
  fill({ name: 'shell.overlay', id: ID, order: 50 }, EditorOverlay)
  fill({ name: 'settings.section', id: ID, order: 50, label: () => t('title') }, SettingsPage)
  for (const key of COMMANDS) fill({ name: 'conversation.chat.commandview', key }, CommandCard)

  // 0.2 only.
  fill({ name: 'sidebar.workspaces.session.menu.item', id: ID, order: 350 }, MenuHandoff)
  fill({ name: 'sidebar.panellist', id: ID, order: 50, label: () => t('handoff.panel') }, PanelIcon)
  fill({ name: 'main', key: ID }, HandoffPanel)
  fill({ name: 'plugins.bundle.config', key: 'dsh-context-keeper' }, SettingsPage)
}
