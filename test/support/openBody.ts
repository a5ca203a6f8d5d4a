/** The body that opens a session on the local server. */
export function openBody(generation?: string) {
  return {
    ...(generation !== 'run-terminal' && {
      provider: 'anthropic',
      secrets: { apiKeys: { anthropic: 'provider-key' } },
    }),
    submission: {
      model: 'scripted',
      ...(generation === 'run-terminal'
        ? { assets: {}, builtinTools: 'default' }
        : { tools: [], agentsMd: [], files: [] }),
      mcpServers: [],
      outputMode: 'stream',
    },
    retention: { idleTtl: '3m' },
  }
}
