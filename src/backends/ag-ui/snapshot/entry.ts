import type { TimelineSoFar } from '../../../core/timeline/dialect.ts'
import type { Attachment, Item, Notice, ToolItem } from '../../../core/timeline/timeline.ts'
import type { Split } from '../splits.ts'

/** What a snapshot says of one item. It has no id or turn yet. A `tool` with no `output` has no result yet. */
export type SnapshotItem = {
  /** The call or sub-agent heading that it goes under. */
  readonly parent?: string
} & (
  | {
      readonly kind: 'user'
      readonly messageId: string
      readonly text: string
      readonly files?: readonly Attachment[]
    }
  | {
      readonly kind: 'text' | 'reasoning'
      readonly messageId: string
      readonly text: string
      readonly splits?: readonly Split[]
    }
  | { readonly kind: 'notice'; readonly messageId: string; readonly notice: Notice }
  | ({ readonly kind: 'tool'; readonly isError?: boolean; readonly isDenied?: boolean } & Pick<
      ToolItem,
      'toolCallId' | 'name' | 'input' | 'output'
    >)
)

/** What a snapshot is merged into. */
export type Shown = Pick<TimelineSoFar, 'items' | 'turns'>

export interface Snapshot {
  readonly items: readonly SnapshotItem[]
  /** It was loaded from storage, and so is the whole conversation. A server's may lag behind the last turn. */
  readonly isComplete: boolean
  /** Whether an item stays although the snapshot omits it. */
  readonly spares: (item: Item) => boolean
}

/** An item on its way into the merged timeline. A new one has an empty `id` and `turnId`. */
export interface Entry {
  readonly item: Item
  readonly parent?: string
}
