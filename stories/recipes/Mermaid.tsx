// npm install mermaid@13
import { useEffect, useState } from 'react'
import { Chat, type ChatProps, type FenceProps, Markdown } from 'turnline'

async function draw(code: string, dark: boolean) {
  const { default: mermaid } = await import('mermaid')
  const { svg, width } = await mermaid.render('diagram', code, {
    config: {
      securityLevel: 'strict',
      theme: dark ? 'dark' : 'neutral',
      look: 'classic',
      fontFamily: 'system-ui, sans-serif',
    },
  })
  // A model wrote the diagram. As an image, it can neither run a script nor make a request.
  return { code, width, src: `data:image/svg+xml,${encodeURIComponent(svg)}` }
}

function Diagram({ code, streaming }: FenceProps) {
  const [dark, setDark] = useState<boolean>()
  const [drawn, setDrawn] = useState<Awaited<ReturnType<typeof draw>>>()
  useEffect(() => {
    if (streaming || dark === undefined) return undefined
    let wanted = true
    draw(code, dark).then(
      (image) => wanted && setDrawn(image),
      () => wanted && setDrawn(undefined),
    )
    return () => void (wanted = false)
  }, [code, streaming, dark])

  // However the page turns dark, this unseen colour changes, and its transition tells us.
  const style = { marginTop: 12, outlineColor: 'light-dark(black, white)', transition: 'outline-color 1ms' }
  const readScheme = (element: Element | null) => {
    if (element) setDark(getComputedStyle(element).outlineColor === 'rgb(255, 255, 255)')
  }
  return (
    <div ref={readScheme} onTransitionEnd={(event) => readScheme(event.currentTarget)} style={style}>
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
