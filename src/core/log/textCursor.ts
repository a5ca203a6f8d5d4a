/** A place in a text that arrives in pieces. It counts lines, and can drop the text that it has passed. */
export class TextCursor {
  text = ''
  /** The index in `text` of the next character to read. */
  at = 0
  /** From 1. */
  line = 1
  /** Negative if the start of the line has been dropped. */
  lineStart = 0
  /** The index of the line's `\n`, or `Infinity` until that arrives. It is kept so that a long line is searched once. */
  lineEnd: number = Infinity

  append(piece: string): void {
    this.text += piece
  }

  /** Call this after `append` and before reading, since the new text may end the current line. */
  findLineEnd(from: number = this.at): void {
    const index = this.text.indexOf('\n', from)
    this.lineEnd = index < 0 ? Infinity : index
  }

  moveTo(index: number): void {
    while (this.lineEnd < index) {
      this.line++
      this.lineStart = this.lineEnd + 1
      this.findLineEnd(this.lineStart)
    }
    this.at = index
  }

  dropReadText(): void {
    this.text = this.text.slice(this.at)
    this.lineStart -= this.at
    this.lineEnd -= this.at
    this.at = 0
  }
}
