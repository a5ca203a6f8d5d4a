/** A ref that sets styles. A strict content security policy refuses a `style` attribute in served HTML. */
export function styled(style: Partial<CSSStyleDeclaration>): (element: HTMLElement | null) => void {
  return (element) => {
    if (element) Object.assign(element.style, style)
  }
}
