import { Modal } from '@deepseek-ai/dsh-client-ui-primitives'
import { type KeyboardEvent, type ReactNode, useEffect, useRef } from 'react'
import { useServices } from '../services.js'

const FOCUSABLE = 'button:enabled, input:enabled, textarea:enabled, [tabindex="0"]'

/** The host's modal, with the focus handling that it lacks on 0.1: focus moves in, stays in, and returns on close. */
export function Dialog({
  title,
  onClose,
  footer,
  children,
}: {
  title: string
  onClose: () => void
  footer?: ReactNode
  children: ReactNode
}) {
  const { t } = useServices()
  const body = useRef<HTMLDivElement>(null)

  useEffect(() => {
    const opener = document.activeElement
    body.current?.querySelector<HTMLElement>(FOCUSABLE)?.focus()
    return () => {
      if (opener instanceof HTMLElement) opener.focus()
    }
  }, [])

  function keepFocusInside(event: KeyboardEvent) {
    if (event.key !== 'Tab' || event.defaultPrevented) return
    const stops = [...(body.current?.closest('[role="dialog"]')?.querySelectorAll<HTMLElement>(FOCUSABLE) ?? [])]
    if (event.shiftKey) stops.reverse()
    if (event.target !== stops.at(-1)) return
    event.preventDefault()
    stops[0]?.focus()
  }

  return (
    <span className="ck-contents" role="presentation" onKeyDown={keepFocusInside}>
      <Modal
        open
        title={title}
        closeLabel={t('close')}
        onClose={onClose}
        className="ck ck-dialog"
        footer={footer && <div className="ck-form ck-dialog-foot">{footer}</div>}
      >
        <div ref={body} className="ck-stack">
          {children}
        </div>
      </Modal>
    </span>
  )
}
