export const files = [
  {
    name: 'sales.png',
    mediaType: 'image/png',
    url: 'data:image/png;base64,iVBORw0KGgoAAAANSUhEUgAAABgAAAAYCAIAAABvFaqvAAAAMElEQVR42mN49PIzVRDDqEFoyK3iBBwNIYMwFY0aREeDiBEZhAaRp23UoFGDaGMQAJ0dEQwOLP9dAAAAAElFTkSuQmCC',
  },
  { name: 'invoice-4821.pdf', mediaType: 'application/pdf', url: 'data:application/pdf;base64,' },
]

export function drop(target: Element, file: File) {
  const dataTransfer = new DataTransfer()
  dataTransfer.items.add(file)
  target.dispatchEvent(new DragEvent('drop', { dataTransfer, bubbles: true }))
}
