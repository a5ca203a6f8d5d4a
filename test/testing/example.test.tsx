import { render, screen } from '@testing-library/react'
import { Chat, type ToolRendererProps, TurnlineProvider } from 'turnline'
import { play, scenario, tools, user } from 'turnline/testing'
import { test } from 'vitest'

const Weather = ({ call }: ToolRendererProps) => `${call.status}: ${call.output ?? 'no reading yet'}`
const lookUp = (output: string, isError = false) => tools({ name: 'weather', output, isError })

test('the weather card follows its call', async () => {
  const { transport, clock } = play(scenario(user('Oslo?'), lookUp('no signal', true), lookUp('4 °C')))
  const chat = <Chat sessionId="test" tools={{ weather: Weather }} />
  render(
    <TurnlineProvider transport={transport} scope="tester" storage={false}>
      {chat}
    </TurnlineProvider>,
  )
  clock.until('tool-call')
  await screen.findByText('running: no reading yet')
  clock.until('tool-result')
  await screen.findByText('failed: no signal')
  clock.finish()
  await screen.findByText('succeeded: 4 °C')
})
