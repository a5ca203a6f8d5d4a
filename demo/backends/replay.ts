/** Long enough for a reload. */
const UNREAD_MS = 5000

/** Keeps a run's stream, so that it can be read again from its start. */
export function createReplay() {
  const controller = new AbortController()
  let kept: ReadableStream<string> | undefined
  let readers = 0
  let timer: NodeJS.Timeout | undefined

  /** Stop and a dropped connection look alike from here, so a run ends once nobody has come back for it. */
  function watch(request: AbortSignal): void {
    readers++
    clearTimeout(timer)
    function leave() {
      if (!--readers) timer = setTimeout(() => controller.abort(), UNREAD_MS).unref()
    }
    if (request.aborted) leave()
    else request.addEventListener('abort', leave)
  }

  return {
    signal: controller.signal,
    abort: () => controller.abort(),
    watch,
    keep: ({ stream }: { stream: ReadableStream<string> }) => {
      const [copy, driver] = stream.tee()
      kept = copy
      // A run only advances while it is read.
      driver.pipeTo(new WritableStream()).catch(() => {})
    },
    read(request: AbortSignal): ReadableStream<Uint8Array> | undefined {
      if (!kept) return undefined
      watch(request)
      const [copy, own] = kept.tee()
      kept = copy
      return own.pipeThrough(new TextEncoderStream())
    },
  }
}
