/** `crypto.randomUUID` is missing on pages served over plain HTTP, as many internal tools are. */
export function randomId(): string {
  return crypto.getRandomValues(new BigUint64Array(2)).reduce((id, part) => id + part.toString(36), '')
}
