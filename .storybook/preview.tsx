import type { Decorator, Preview } from '@storybook/react-vite'
import { useArgs } from 'storybook/preview-api'
import { withPlayer } from 'turnline/player'
import 'turnline/styles.css'
import './preview.css'

const withToolbar: Decorator = (Story, { globals, parameters, viewMode }) => {
  document.documentElement.dataset.scheme = globals.theme
  const filled = { blockSize: viewMode === 'docs' ? '32rem' : '100dvh' }
  return (
    <div dir={globals.direction} style={parameters.fill ? filled : { display: 'contents' }}>
      <Story />
    </div>
  )
}

const width = (name: string, px: number) => ({ name, styles: { width: `${px}px`, height: '720px' } })

export default {
  tags: ['autodocs'],
  decorators: [withPlayer(useArgs), withToolbar],
  initialGlobals: { theme: 'light', direction: 'ltr' },
  globalTypes: {
    theme: {
      description: 'Theme',
      toolbar: {
        dynamicTitle: true,
        items: [
          { value: 'light', title: 'Light', icon: 'sun' },
          { value: 'dark', title: 'Dark', icon: 'moon' },
        ],
      },
    },
    direction: {
      description: 'Direction',
      toolbar: {
        dynamicTitle: true,
        items: [
          { value: 'ltr', title: 'Left to right', icon: 'alignleft' },
          { value: 'rtl', title: 'Right to left', icon: 'alignright' },
        ],
      },
    },
  },
  parameters: {
    options: { storySort: { order: ['Components', ['Chat'], 'Inspector', 'Player'] } },
    controls: { expanded: true },
    a11y: { test: 'error' },
    viewport: {
      options: { phone: width('Phone', 360), panel: width('Side panel', 480), tablet: width('Tablet', 768) },
    },
  },
} satisfies Preview
