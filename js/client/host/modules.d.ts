// Modules that the page or the bundler supplies.

/** The primitives that both host lines export. Their icons are left out: 0.2 renamed every one. */
declare module '@deepseek-ai/dsh-client-ui-primitives' {
  import type { ButtonHTMLAttributes, FC, InputHTMLAttributes, ReactElement, ReactNode } from 'react'

  export type ButtonProps = ButtonHTMLAttributes<HTMLButtonElement> & {
    variant?: 'primary' | 'ghost' | 'outline'
    size?: 'md' | 'sm'
    icon?: ReactNode
  }
  export type DotState = 'done' | 'warning' | 'ongoing' | 'error'

  export const Button: FC<ButtonProps>
  export const Input: FC<InputHTMLAttributes<HTMLInputElement> & { icon?: ReactNode }>
  export const Pill: FC<ButtonHTMLAttributes<HTMLButtonElement> & { active?: boolean }>
  export const StateDot: FC<{ state: DotState }>
  export const Tooltip: FC<{
    label: string
    side?: 'right' | 'bottom' | 'top'
    delayMs?: number
    disabled?: boolean
    children: ReactElement
  }>
  export const Modal: FC<{
    open: boolean
    onClose(): void
    title: string
    closeLabel: string
    className?: string
    footer?: ReactNode
    children?: ReactNode
  }>
  export const DisclosureRow: FC<{
    icon: ReactNode
    title: string
    open: boolean
    expandable: boolean
    expandOnRowClick: boolean
    keepContentWhenOpen: boolean
    onToggle(): void
    collapsedContent?: ReactNode
    children?: ReactNode
  }>
  /** 0.2 only. */
  export const MenuItemButton: FC<{ icon: ReactNode; onSelect(): void; children: ReactNode }> | undefined
  export function useDismissOnOutsidePointer(
    root: { current: HTMLElement | null },
    open: boolean,
    setOpen: (open: boolean) => void,
  ): void
}

declare module '*.css' {
  const text: string
  export default text
}
