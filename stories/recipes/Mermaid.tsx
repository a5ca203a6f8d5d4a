// npm install mermaid@13
import { useEffect, useState } from 'react'
import { Chat, type ChatProps, type FenceProps, Markdown } from 'turnline'

async function draw(code: string, dark: boolean, availableWidth: number) {
  const { default: mermaid } = await import('mermaid')
  const { svg, width } = await mermaid.render('diagram', code, {
    availableWidth,
    config: {
      securityLevel: 'strict',
      theme: dark ? 'redux-dark' : 'redux',
      look: 'classic',
      fontFamily: 'system-ui, sans-serif',
    },
  })
  // A model wrote the diagram. As an image, it can neither run a script nor make a request.
  return { code, width, src: `data:image/svg+xml,${encodeURIComponent(svg)}` }
}

function Diagram({ code, streaming }: FenceProps) {
  const [dark, setDark] = useState(false)
  const [width, setWidth] = useState(0)
  const [drawn, setDrawn] = useState<Awaited<ReturnType<typeof draw>>>()
  useEffect(() => {
    if (streaming || !width) return undefined
    let wanted = true
    draw(code, dark, width).then(
      (image) => wanted && setDrawn(image),
      () => wanted && setDrawn(undefined),
    )
    return () => void (wanted = false)
  }, [code, streaming, dark, width])

  // However the page turns dark, this unseen colour changes, and its transition tells us.
  const style = { marginTop: 12, outlineColor: 'light-dark(black, white)', transition: 'outline-color 1ms' }
  const measure = (element: Element | null) => {
    if (!element) return
    setDark(getComputedStyle(element).outlineColor === 'rgb(255, 255, 255)')
    // Only once: a scrollbar that the drawing brings must not cause another drawing.
    setWidth((known) => known || element.clientWidth)
  }
  return (
    <div ref={measure} onTransitionEnd={(event) => measure(event.currentTarget)} style={style}>
      {drawn?.code === code ? (
        <img src={drawn.src} alt={code} width={drawn.width} style={{ display: 'block' }} />
      ) : (
        <Markdown text={`~~~~~~mermaid\n${code}`} />
      )}
    </div>
  )
}

export const DiagramChat = (props: ChatProps) => (
  <Chat {...props} markdown={{ fences: { mermaid: Diagram } }} />
)
