/** A ref in the place of a `style` prop, which a strict content security policy refuses in served HTML. */
export function styled(style: Partial<CSSStyleDeclaration>): (element: HTMLElement | null) => void {
  return (element) => void Object.assign(element?.style ?? {}, style)
}
