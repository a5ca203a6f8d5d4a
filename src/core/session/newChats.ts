// A new chat has no session id until its first message opens a session. Several can be on screen at once, or still be
// opening after the user has moved on, so each has a numbered slot. A slot's number also names its draft in storage.
//
// Two chats side by side have slots 0 and 1. If the user sends in the first and at once presses New chat, slot 0 goes
// on opening unseen, and that chat moves to slot 2. It moves back once slot 0 has opened its session, or has failed to.

/** Stands for one new chat. Only its identity counts. */
export interface NewChat {
  readonly isNewChat: true
}

export interface Slots {
  /** The slot that a new chat has, or would get. `undefined` stands for the first that is on screen. It changes nothing. */
  readonly find: (chat: NewChat | undefined) => number
  /** As `find`, and the slot is then this chat's. */
  readonly take: (chat: NewChat | undefined) => number
  /** The slot that the next new chat will get. */
  readonly firstFree: () => number
  /** Marks a chat as on screen until the function that it returns is called. */
  readonly show: (chat: NewChat) => () => void
  /** If a slot is still opening, leaves that to go on unseen, and gives its chat an empty slot, which it returns. */
  readonly startOver: (slot: number) => number | undefined
  /** If a slot is free again, gives it back to the chat that had to make way for it. Returns the slot that the chat leaves. */
  readonly moveBackTo: (slot: number) => number | undefined
  readonly ownerOf: (slot: number) => NewChat | undefined
}

interface Slot {
  readonly owner: NewChat
  /** How many subscribers have it on screen. */
  viewers: number
  /** The slot that it would have, were that not opening unseen. A reload would look for its draft there. */
  home?: number
}

const SLOT_NAME = ' new chat '

/** What stands for a session's id in the names of a slot's items in storage. */
export function nameOfSlot(slot: number): string {
  return slot === 0 ? '' : SLOT_NAME + slot
}

/** The reverse of `nameOfSlot`. `undefined` for a session's id. */
export function slotOf(name: string): number | undefined {
  return name === '' || name.startsWith(SLOT_NAME) ? Number(name.slice(SLOT_NAME.length)) : undefined
}

/** `isOpening` says whether a slot's first message is still on its way. */
export function createSlots(isOpening: (slot: number) => boolean): Slots {
  const slots = new Map<number, Slot>()

  function isTaken(number: number): boolean {
    const slot = slots.get(number)
    return slot !== undefined && (slot.viewers > 0 || isOpening(number))
  }

  function firstFree(): number {
    let number = 0
    while (isTaken(number)) number++
    return number
  }

  function firstUnseen(): number {
    let number = 0
    while (slots.get(number)?.viewers) number++
    return number
  }

  function find(chat: NewChat | undefined): number {
    for (const [number, { owner, viewers }] of slots) {
      if (chat ? owner === chat : viewers > 0) return number
    }
    return firstFree()
  }

  function take(chat: NewChat | undefined): number {
    const number = find(chat)
    const slot = slots.get(number)
    if (chat && slot?.owner !== chat) slots.set(number, { owner: chat, viewers: 0, home: firstUnseen() })
    // `undefined` owns no slot, so that a chat which mounts next shows what was sent. The last owner is gone: forget it.
    if (!chat && slot?.viewers === 0) slots.delete(number)
    return number
  }

  function show(chat: NewChat): () => void {
    const slot = slots.get(take(chat)) as Slot
    slot.viewers++
    return () => {
      slot.viewers--
    }
  }

  function startOver(number: number): number | undefined {
    if (!isOpening(number)) return undefined
    const slot = slots.get(number)
    const unseenChat: NewChat = { isNewChat: true }
    slots.set(number, { owner: unseenChat, viewers: 0 })
    if (!slot) return undefined
    slot.home ??= number
    const free = firstFree()
    slots.set(free, slot)
    return free
  }

  function moveBackTo(home: number): number | undefined {
    if (isTaken(home)) return undefined
    for (const [number, slot] of slots) {
      if (slot.home !== home || number === home || !slot.viewers || isOpening(number)) continue
      slots.delete(number)
      slots.set(home, slot)
      return number
    }
    return undefined
  }

  return { find, take, firstFree, show, startOver, moveBackTo, ownerOf: (number) => slots.get(number)?.owner }
}
